package io.gpuaas.model.finding;

/** Something that the caller supplied is wrong. The message says what, where, and how to put it right. */
public final class BadInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
