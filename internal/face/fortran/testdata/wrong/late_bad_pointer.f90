! A bad buffer is a finding, also in a call that C has taken over.
! pes: 1
! stderr: memory that cannot be used
! expect: misuse
program late_bad_pointer
  use mpi
  use iso_c_binding
  implicit none
  integer, target :: good(4) = 1
  integer, pointer :: buffer(:)
  integer :: round, error
  call MPI_Init(error)
  buffer => good
  do round = 1, 10
    if (round == 10) call c_f_pointer(transfer(32768_c_intptr_t, c_null_ptr), buffer, [4])
    call MPI_Allreduce(MPI_IN_PLACE, buffer(1), 4, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error) ! <- here
  end do
  call MPI_Finalize(error)
end program
