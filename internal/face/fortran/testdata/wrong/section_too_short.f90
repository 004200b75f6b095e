! pes: 1
! expect: misuse
! stderr: MPI_Bcast
! stderr: array section that has 16
program section_too_short
  use mpi_f08
  integer :: grid(3, 4)
  call MPI_Init()
  call MPI_Bcast(grid(2, :), size(grid), MPI_INTEGER, 0, MPI_COMM_WORLD) ! <- here
  call MPI_Finalize()
end program
