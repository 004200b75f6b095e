package mpi;

import java.util.Arrays;

/** The outcome of a receive, a probe or a file access. */
public final class Status {
    /** The ints of an MPI_Status. */
    static final int WORDS = 8;
    private static final int SOURCE = 0, TAG = 1, ERROR = 2;

    final int[] words;
    int index;

    public Status() {
        words = new int[WORDS];
    }

    /** Takes one of an array of statuses. */
    Status(int[] all, int position, int index) {
        words = Arrays.copyOfRange(all, position * WORDS, (position + 1) * WORDS);
        this.index = index;
    }

    public int getSource() {
        return words[SOURCE];
    }

    public int getTag() {
        return words[TAG];
    }

    public int getError() {
        return words[ERROR];
    }

    /** The request's place in the array, after a call that completes several. */
    public int getIndex() {
        return index;
    }

    public int getCount(Datatype datatype) throws MPIException {
        return Calls.Get_count(this, datatype);
    }

    public int getElements(Datatype datatype) throws MPIException {
        return Calls.Get_elements(this, datatype);
    }

    public Count getElementsX(Datatype datatype) throws MPIException {
        return new Count(Calls.Get_elements_x(this, datatype));
    }

    public void setElements(Datatype datatype, int count) throws MPIException {
        Calls.Status_set_elements(this, datatype, count);
    }

    public void setElementsX(Datatype datatype, Count count) throws MPIException {
        Calls.Status_set_elements_x(this, datatype, count.getCount());
    }

    public boolean isCancelled() throws MPIException {
        return Calls.Test_cancelled(this) != 0;
    }

    public void setCancelled(boolean flag) throws MPIException {
        Calls.Status_set_cancelled(this, flag);
    }
}
