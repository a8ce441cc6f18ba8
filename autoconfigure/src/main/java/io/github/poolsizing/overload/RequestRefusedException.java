package io.github.poolsizing.overload;

import java.sql.SQLTransientConnectionException;

/**
 * A web request was refused its first connection, because its route is overloaded. It has done nothing in the database,
 * so its client may retry. Unless the application handles it, the answer is 503.
 */
public final class RequestRefusedException extends SQLTransientConnectionException {

    private static final long serialVersionUID = 1L;

    public RequestRefusedException(String message) {
        super(message);
    }
}
