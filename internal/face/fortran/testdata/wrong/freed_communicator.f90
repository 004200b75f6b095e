! The translation needs the communicator's size, but the finding is about the user's call.
! pes: 1
! expect: misuse
! stderr: MPI_Alltoallw
! stderr: already freed
program freed_communicator
  use mpi
  integer :: comm, stale, ierror
  real :: a, b
  call MPI_Init(ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
  stale = comm
  call MPI_Comm_free(comm, ierror)
  call MPI_Alltoallw(a, [1], [0], [MPI_REAL], b, [1], [0], [MPI_REAL], stale, ierror) ! <- here
  call MPI_Finalize(ierror)
end program
