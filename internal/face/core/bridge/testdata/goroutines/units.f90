! Each rank has its own units, saved variables and random numbers.
! pes: 4
! expect: ok
module state
  integer :: in_module = 7
end module

program units
  use mpi_f08
  use state
  implicit none
  integer :: rank, in_common, back, later(1000), size
  integer, asynchronous :: sent(1000)
  integer, allocatable :: seed(:)
  real :: first, again
  common /block/ in_common

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (in_module /= 7) error stop 1
  call random_seed(size=size)
  allocate(seed(size), source=rank)
  call random_seed(put=seed)
  call random_number(first)
  call random_seed(put=seed)
  open(10, status='scratch')
  open(11, status='scratch', form='unformatted', asynchronous='yes')
  call MPI_Barrier(MPI_COMM_WORLD)

  in_module = rank
  in_common = rank
  sent = rank
  write(10, *) rank
  write(11, asynchronous='yes') sent
  call MPI_Barrier(MPI_COMM_WORLD)

  wait(11)
  rewind(10)
  rewind(11)
  read(10, *) back
  read(11) later
  call random_number(again)
  if (any([in_module, in_common, back, later] /= rank) .or. again /= first) error stop 2
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'
  stop
end program
