! Lists of arguments, which only the root has to end with a blank; mpif.h in free form.
! pes: 2
! expect: ok
program spawn
  implicit none
  include 'mpif.h'
  character(len=4096) :: commands(2)
  character(len=8) :: arguments(2, 3), given
  integer :: parent, children, rank, codes(2), ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_get_parent(parent, ierror)
  if (parent /= MPI_COMM_NULL) then
    call get_command_argument(command_argument_count(), given)
    call check(command_argument_count() == rank + 1 .and. given == 'last one', 'arguments')
    call MPI_Comm_disconnect(parent, ierror)
  else
    call get_command_argument(0, commands(1))
    commands(2) = commands(1)
    arguments = 'no end'
    if (rank == 1) arguments(1, :) = [character(len=8) :: 'last one', '', '']
    if (rank == 1) arguments(2, :) = [character(len=8) :: ' first', 'last one', '']
    codes = -1
    call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 1, MPI_COMM_WORLD, children, codes, ierror)
    call check(all(codes == MPI_SUCCESS), 'error codes')
    call MPI_Comm_disconnect(children, ierror)
    call MPI_Comm_spawn(commands(1), arguments(1, :), 1, MPI_INFO_NULL, 1, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, ierror)
    call MPI_Comm_disconnect(children, ierror)
    if (rank == 0) print '(a)', 'ok'
  end if
  call MPI_Finalize(ierror)
contains
  include '../check.inc'
end program
