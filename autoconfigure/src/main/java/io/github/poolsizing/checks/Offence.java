package io.github.poolsizing.checks;

import io.github.poolsizing.settings.Check;
import io.github.poolsizing.sizing.Finding;
import java.util.function.BooleanSupplier;

/**
 * One thing that a check has caught.
 *
 * @param entry tells offenders apart, and is what {@code checks.allow} takes
 * @param withdrawn becomes true if the offence turns out to be none, as when another thread takes the connection over
 */
record Offence(Check check, String entry, String message, String action, BooleanSupplier withdrawn) {

    /** An offence in this method. Its action is the remedy, followed by the way to allow it. */
    static Offence in(StackTraceElement method, Check check, String message, String remedy, BooleanSupplier withdrawn) {
        String entry = check.entry(CallSite.method(method));
        String action = remedy + " To accept it, add this entry to poolsizing.checks.allow: " + entry;
        return new Offence(check, entry, message, action, withdrawn);
    }

    /** A leak empties the pool at any load, which makes it urgent. */
    Finding finding() {
        return new Finding(check.name(), message, action);
    }
}
