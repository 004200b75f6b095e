package mpi;

/** An error of an MPI call whose handler is {@link MPI#ERRORS_RETURN}. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private int errorCode, errorClass;

    public MPIException(String message) {
        super(message);
    }

    public MPIException(Throwable cause) {
        super(cause);
    }

    static MPIException of(int code) throws MPIException {
        MPIException error = new MPIException(Calls.Error_string(code));
        error.errorCode = code;
        error.errorClass = Calls.Error_class(code);
        return error;
    }

    /** For the methods whose signatures allow no checked exception. */
    RuntimeException unchecked() {
        return new RuntimeException(getMessage(), this);
    }

    public int getErrorCode() {
        return errorCode;
    }

    public int getErrorClass() {
        return errorClass;
    }
}
