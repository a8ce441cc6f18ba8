package io.github.poolsizing.hikari;

import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Tells a listener at most once that a borrow waits. A listener that fails does not fail the borrow. */
final class Wait {

    private final WaitListener listener;
    private WaitListener.@Nullable End end;
    private boolean begun;

    Wait(WaitListener listener) {
        this.listener = listener;
    }

    void begin() {
        if (!begun) {
            begun = true;
            try {
                end = listener.began();
            } catch (RuntimeException | Error e) {
                LogFactory.getLog(Wait.class).debug("Could not observe a wait", e);
            }
        }
    }

    void end(@Nullable Throwable failure) {
        try {
            if (end != null) {
                end.ended(failure);
            }
        } catch (RuntimeException | Error e) {
            LogFactory.getLog(Wait.class).debug("Could not observe a wait", e);
        }
    }
}
