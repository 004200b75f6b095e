module in_c
  interface
    subroutine send_attribute(comm, keyval, request, status) bind(c)
      use mpi_f08
      use, intrinsic :: iso_c_binding, only: c_int
      type(MPI_Comm) :: comm
      integer(c_int), value :: keyval
      type(MPI_Request) :: request
      type(MPI_Status) :: status
    end subroutine
  end interface
end module
