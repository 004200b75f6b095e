! Heat spreads over a plate whose rows are split among the ranks, and whose edges wrap round. A row of a
! Fortran array has gaps in memory, and mpi_f08 sends it all the same.
!
!     simrun -pes 8 examples/plate/plate.f90
program plate
  use mpi_f08
  implicit none
  integer, parameter :: rows = 4, columns = 32, steps = 100
  real(8), asynchronous :: heat(0:rows + 1, columns)
  real(8) :: total
  integer :: rank, ranks, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  heat = 0
  if (rank == 0) heat(1, 1) = 1
  do step = 1, steps
    call exchange_halos(modulo(rank - 1, ranks), modulo(rank + 1, ranks))
    heat(1:rows, :) = (heat(0:rows - 1, :) + heat(2:rows + 1, :) + heat(1:rows, :) &
                       + cshift(heat(1:rows, :), 1, 2) + cshift(heat(1:rows, :), -1, 2)) / 5
  end do

  ! Heat that leaves one rank must arrive at the next.
  total = sum(heat(1:rows, :))
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(a, i0, a, f8.6)', 'total heat after ', steps, ' steps: ', total
  call MPI_Finalize()
  if (abs(total - 1) > 1d-12) error stop 'heat was lost'
  if (rank == 0) print '(a)', 'ok'

contains

  subroutine exchange_halos(above, below)
    integer, intent(in) :: above, below
    integer, parameter :: upward = 1, downward = 2
    type(MPI_Request) :: requests(4)

    call MPI_Irecv(heat(0, :), columns, MPI_DOUBLE_PRECISION, above, downward, MPI_COMM_WORLD, requests(1))
    call MPI_Irecv(heat(rows + 1, :), columns, MPI_DOUBLE_PRECISION, below, upward, MPI_COMM_WORLD, requests(2))
    call MPI_Isend(heat(1, :), columns, MPI_DOUBLE_PRECISION, above, upward, MPI_COMM_WORLD, requests(3))
    call MPI_Isend(heat(rows, :), columns, MPI_DOUBLE_PRECISION, below, downward, MPI_COMM_WORLD, requests(4))
    call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)
  end subroutine
end program
