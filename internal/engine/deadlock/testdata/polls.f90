program polls
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  integer, asynchronous :: rank, theirs
  logical :: done = .false.
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Irecv(theirs, 1, MPI_INTEGER, 1 - rank, rank, MPI_COMM_WORLD, requests(1))
  call MPI_Isend(rank, 1, MPI_INTEGER, 1 - rank, rank, MPI_COMM_WORLD, requests(2))
  do while (.not. done)
    call MPI_Testall(2, requests, done, MPI_STATUSES_IGNORE) ! <- several_requests
  end do
  call MPI_Finalize()
end program
