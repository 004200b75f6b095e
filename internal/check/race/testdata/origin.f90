! A Fortran store into the buffer of a put that is not complete.
! pes: 2
! flags: -race
! expect: race
program origin
  use mpi
  implicit none
  integer :: win, ierr, rank
  integer, volatile :: cell(2), value
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Win_create(cell, 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierr)
  call MPI_Win_fence(0, win, ierr)
  value = 1
  call MPI_Put(value, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win, ierr)
  value = 2 ! <- here
  call MPI_Win_fence(0, win, ierr)
  call MPI_Win_free(win, ierr)
  call MPI_Finalize(ierr)
end program
