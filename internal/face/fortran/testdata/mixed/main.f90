! Handles, statuses and attributes cross between Fortran and C.
program main
  use mpi_f08
  use in_c
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  integer(MPI_ADDRESS_KIND) :: value
  integer :: keyval
  integer, asynchronous :: number
  logical :: found

  call MPI_Init()
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_MPI_ADDRESS_KIND)
  call MPI_Comm_set_attr(MPI_COMM_SELF, keyval, 42_MPI_ADDRESS_KIND)
  call MPI_Comm_dup(MPI_COMM_SELF, comm)
  call MPI_Irecv(number, 1, MPI_INT, 0, MPI_ANY_TAG, comm, request)
  call send_attribute(comm, keyval, request, status)
  call MPI_Comm_get_attr(comm, keyval, value, found)
  if (number /= 42 .or. status%MPI_TAG /= 9 .or. request /= MPI_REQUEST_NULL .or. value /= 77) error stop 1
  call MPI_Comm_free(comm)
  call MPI_Finalize()
  print '(a)', 'ok'
end program
