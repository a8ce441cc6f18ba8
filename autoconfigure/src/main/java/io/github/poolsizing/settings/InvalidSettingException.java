package io.github.poolsizing.settings;

/** A setting that cannot be right. The message is complete in itself, for contexts that run no failure analyzer. */
final class InvalidSettingException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String remedy;

    InvalidSettingException(String problem, String remedy) {
        super(Property.printable(problem + " " + remedy));
        this.problem = Property.printable(problem);
        this.remedy = Property.printable(remedy);
    }

    /** Names the key, the value and its origin, in the same words in every message. */
    static String quote(String key, Property property) {
        return key + " is '" + property.value() + "' (" + property.source() + ")";
    }

    String problem() {
        return problem;
    }

    String remedy() {
        return remedy;
    }
}
