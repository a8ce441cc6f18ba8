package io.github.poolsizing.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class ErrandTest {

    private final List<Runnable> queued = new ArrayList<>();
    private final Executor workers = queued::add;
    private final Executor restarted = Runnable::run;
    private final Errand errand = new Errand(this::work);
    private Runnable meanwhile = () -> {};
    private int runs;

    @Test
    void itIsQueuedOnceUntilItHasRun() {
        errand.sendTo(workers);
        errand.sendTo(workers);
        assertThat(queued).hasSize(1);

        queued.get(0).run();
        errand.sendTo(workers);

        assertThat(queued).hasSize(2);
    }

    @Test
    void oneThatStoppedWorkersDroppedGoesToTheNext() {
        errand.sendTo(workers);
        errand.sendTo(restarted);

        assertThat(runs).isOne();
    }

    @Test
    void itDoesNotRunBesideItselfAfterARestart() {
        errand.sendTo(workers);
        meanwhile = () -> {
            meanwhile = () -> {};
            queued.get(0).run();
            errand.sendTo(restarted);
        };

        errand.sendTo(restarted);

        assertThat(runs).isOne();
    }

    @Test
    void oneThatWasRejectedIsSentAgain() {
        Executor rejectingOnce = task -> {
            queued.add(task);
            if (queued.size() == 1) {
                throw new RejectedExecutionException();
            }
        };
        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> errand.sendTo(rejectingOnce));

        errand.sendTo(rejectingOnce);

        assertThat(queued).hasSize(2);
    }

    private void work() {
        runs++;
        meanwhile.run();
    }
}
