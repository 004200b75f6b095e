module halo
  use mpi_f08
contains
  subroutine receive(from)
    integer :: from, value
    call MPI_Recv(value, 1, MPI_INTEGER, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! receive
  end subroutine
end module

program ocean
  use halo
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call receive(1 - rank) ! caller
  call MPI_Finalize()
end program
