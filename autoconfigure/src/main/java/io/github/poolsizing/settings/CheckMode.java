package io.github.poolsizing.settings;

/** What a check does about an offender. */
public enum CheckMode {
    /** Gives a finding, and changes nothing for the application. */
    REPORT,

    /** Also throws. Meant for tests. */
    FAIL,

    /** Checks nothing. */
    OFF
}
