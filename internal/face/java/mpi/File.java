package mpi;

/** A file that the ranks of a communicator have opened together. */
public final class File extends FileCalls {
    private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, MPI.INFO_NULL);
    }

    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        handle = Calls.File_open(comm, filename, amode, info);
    }

    public static void delete(String filename) throws MPIException {
        delete(filename, MPI.INFO_NULL);
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        Calls.File_set_view(this, disp, etype, filetype, datarep, info);
        view = new FileView(disp, etype, filetype, datarep);
    }

    public FileView getView() {
        return view;
    }

    /** In elements of the predefined type that the datatype is made of. */
    public int getTypeExtent(Datatype type) throws MPIException {
        return Math.toIntExact(Calls.File_get_type_extent(this, type) / type.unit);
    }
}
