package io.github.poolsizing.checks;

/** What {@code poolsizing.checks.mode=fail} throws. The message has the place, the remedy and the entry to allow. */
public final class CheckFailedException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String entry;

    CheckFailedException(Offence offence) {
        super((offence.check() + ": " + offence.message() + " " + offence.action())
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "));
        this.entry = offence.entry();
    }

    /** What to add to {@code poolsizing.checks.allow} to accept the offender. */
    public String entry() {
        return entry;
    }
}
