! The Fortran face asks the engine about these arguments before it makes each call.
program sections
  use mpi_f08
  implicit none
  integer :: rank, grid(4, 4), counts(3), places(3), sent(3), got(3)
  type(MPI_Datatype) :: types(3)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  grid = 0; sent = 0; counts = 1; places = [0, 4, 8]; types = MPI_INTEGER
  call MPI_Bcast(grid(1, :), 4, MPI_INTEGER, 0, MPI_COMM_WORLD)
  call MPI_Alltoallw(sent, counts, places, types, got, counts, places, types, MPI_COMM_WORLD)
  call MPI_Finalize()
end program
