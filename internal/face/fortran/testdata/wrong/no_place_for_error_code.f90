! A call without ierror takes whatever lies in that argument's place.
! pes: 1
! stderr: ierror, may be missing
! expect: 139
program no_place_for_error_code
  include 'mpif.h'
  call MPI_Init(ierror)
  call MPI_Barrier(MPI_COMM_WORLD, %val(8_8))
end program
