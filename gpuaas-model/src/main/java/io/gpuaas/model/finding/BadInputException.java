package io.gpuaas.model.finding;

/** Something that the caller supplied is wrong. The message says what, where, and how to put it right. */
public final class BadInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** The message is shown to the user as it is. */
    public BadInputException(String message) {
        super(message);
    }

    /** Keeps the failure behind the message, for a stack trace. */
    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
