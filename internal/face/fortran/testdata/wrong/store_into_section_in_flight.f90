! The store into the other row, between the elements that are in flight, is no race.
! pes: 2
! flags: -race
! expect: race
program store_into_section_in_flight
  use mpi_f08
  integer, asynchronous :: grid(2, 4)
  type(MPI_Request) :: request
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  grid = rank
  call MPI_Irecv(grid(1, :), 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request)
  grid(2, 3) = 5
  call MPI_Send(grid(2, :), 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD)
  grid(1, 3) = 5 ! <- here
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
