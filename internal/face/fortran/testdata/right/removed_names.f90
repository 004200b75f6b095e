! The routines and markers that MPI 3 removed, from the module and from mpif.h.
! pes: 2
! expect: ok
program removed_names
  use mpi, only: MPI_Init, MPI_Finalize, MPI_Comm_rank, MPI_COMM_WORLD, MPI_Type_extent, PMPI_Type_ub, MPI_INTEGER
  implicit none
  integer :: ierr, me, extent, ub
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierr)
  call MPI_Type_extent(MPI_INTEGER, extent, ierr)
  call PMPI_Type_ub(MPI_INTEGER, ub, ierr)
  if (extent /= 4 .or. ub /= 4) stop 1
  call rows(me)
  call strides()
  call handlers()
  call MPI_Finalize(ierr)
  if (me == 0) print '(a)', 'ok'
end program

! A row of a matrix, whose marker puts the next row one element further on.
subroutine rows(me)
  implicit none
  include 'mpif.h'
  integer :: me, grid(3, 4), got(8), first, second, third, spread, row, ierr, i
  grid = reshape([(100 * me + i, i = 1, 12)], [3, 4])
  call MPI_ADDRESS(grid(1, 1), first, ierr)
  call MPI_ADDRESS(grid(2, 1), second, ierr)
  call MPI_ADDRESS(grid(1, 2), third, ierr)
  if ((ierr == MPI_SUCCESS) .neqv. (loc(grid(1, 2)) == third)) stop 2
  call MPI_TYPE_HVECTOR(4, 1, third - first, MPI_INTEGER, spread, ierr)
  call MPI_TYPE_STRUCT(2, [1, 1], [0, second - first], [spread, MPI_UB], row, ierr)
  call MPI_TYPE_COMMIT(row, ierr)
  call MPI_SENDRECV(grid, 2, row, 1 - me, 0, got, 8, MPI_INTEGER, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
  if (any(got /= 100 * (1 - me) + [1, 4, 7, 10, 2, 5, 8, 11])) stop 3
  call MPI_TYPE_FREE(row, ierr)
  call MPI_TYPE_FREE(spread, ierr)
end subroutine

subroutine strides()
  implicit none
  include 'mpif.h'
  integer :: made, lb, ub, extent, integers, addresses, types, combiner, ierr
  call MPI_TYPE_HINDEXED(2, [1, 2], [-8, 16], MPI_INTEGER, made, ierr)
  call MPI_TYPE_LB(made, lb, ierr)
  call MPI_TYPE_UB(made, ub, ierr)
  call MPI_TYPE_GET_ENVELOPE(made, integers, addresses, types, combiner, ierr)
  if (lb /= -8 .or. ub /= 24 .or. combiner /= MPI_COMBINER_HINDEXED .or. combiner == MPI_COMBINER_HINDEXED_INTEGER) stop 4
  call MPI_TYPE_FREE(made, ierr)
  call MPI_TYPE_HVECTOR(4, 1, 2**30, MPI_INTEGER, made, ierr)
  call MPI_TYPE_EXTENT(made, extent, ierr)
  if (ierr /= MPI_ERR_OTHER) stop 5
  call MPI_TYPE_FREE(made, ierr)
end subroutine

subroutine handlers()
  implicit none
  include 'mpif.h'
  integer :: made, found, none, seen, ierr
  common /errors/ seen
  external note
  call MPI_ERRHANDLER_CREATE(note, made, ierr)
  call MPI_ERRHANDLER_SET(MPI_COMM_SELF, made, ierr)
  call MPI_ERRHANDLER_GET(MPI_COMM_SELF, found, ierr)
  seen = MPI_SUCCESS
  call MPI_TYPE_STRUCT(-1, [1], [0], [MPI_LB], none, ierr)
  if (found /= made .or. seen == MPI_SUCCESS .or. seen /= ierr) stop 6
end subroutine

subroutine note(comm, code)
  integer :: comm, code, seen
  common /errors/ seen
  seen = code
end subroutine
