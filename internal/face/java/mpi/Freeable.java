package mpi;

/** An object that the program frees when it has done with it. */
public interface Freeable {
    void free() throws MPIException;
}
