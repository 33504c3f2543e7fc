package io.gpuaas.model.finding;

/** A source failed or is incomplete, so a figure from it could be short; or a file could not be written. The message says what to try. */
public final class SourceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The message should name the source, and no credentials. */
    public SourceException(String message) {
        super(message);
    }

    /** Keeps the failure behind the message, for a stack trace. */
    public SourceException(String message, Throwable cause) {
        super(message, cause);
    }
}
