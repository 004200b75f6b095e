! A crash is named with its line, which gfortran's own handler would not give.
! pes: 1
! stderr: crash.f90:11
! expect: 139
program crash
  use mpi
  implicit none
  integer, pointer, volatile :: nowhere => null()
  integer :: error
  call MPI_Init(error)
  nowhere = error
  call MPI_Finalize(error)
end program
