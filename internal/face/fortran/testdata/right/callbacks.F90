! Every kind of callback, with the interfaces of mpi_f08, in a file for the preprocessor.
! pes: 3
! stderr: MPI_Register_datarep is not implemented
! expect: ok
#define WIDE 2_MPI_ADDRESS_KIND**40
module procedures
  use mpi_f08
  use, intrinsic :: iso_c_binding
  implicit none
  integer(MPI_ADDRESS_KIND) :: deleted = 0
  integer :: handled = MPI_SUCCESS
  type(MPI_Comm) :: handled_on
contains
  subroutine multiply(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: a(:), b(:)
    call c_f_pointer(invec, a, [len])
    call c_f_pointer(inoutvec, b, [len])
    if (datatype == MPI_INTEGER) b = a * b
  end subroutine

  subroutine copy(comm, keyval, state, value, new_value, keep, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: state, value, new_value
    logical :: keep
    call MPI_COMM_DUP_FN(comm, keyval, state, value, new_value, keep, ierror)
    new_value = new_value + state
  end subroutine

  subroutine delete(comm, keyval, value, state, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine handle(comm, code)
    type(MPI_Comm) :: comm
    integer :: code
    handled = code
    handled_on = comm
  end subroutine

  subroutine query(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror
    state = -state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: ierror
    if (.not. complete) state = state + 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine extent_in_file(datatype, extent, state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, state
    integer :: ierror
  end subroutine
end module

program callbacks
  use procedures
  implicit none
  type(MPI_Op) :: op
  type(MPI_Comm) :: comm
  type(MPI_Errhandler) :: errhandler
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  integer(MPI_ADDRESS_KIND) :: value, state
  integer :: rank, product, keyval, code
  logical :: found

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Op_create(multiply, .true., op)
  call PMPI_Allreduce(rank + 2, product, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
  call MPI_Op_free(op)
  call check(product == 24 .and. op == MPI_OP_NULL, 'operation')

  call MPI_Comm_create_keyval(copy, delete, keyval, WIDE)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, -3 * WIDE)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_get_attr(comm, keyval, value, found)
  call check(found .and. value == -2 * WIDE, 'copied attribute')
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval)
  call check(deleted == -3 * WIDE, 'deleted attribute')
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, value, found)
  call check(found .and. value == 1, 'predefined attribute')
  call MPI_Comm_free_keyval(keyval)

  call MPI_Comm_create_errhandler(handle, errhandler)
  call MPI_Comm_set_errhandler(comm, errhandler)
  call MPI_Errhandler_free(errhandler)
  call MPI_Send(rank, 1, MPI_INTEGER, 3, 0, comm, code)
  call check(code == MPI_ERR_RANK .and. handled == code .and. .not. handled_on /= comm, 'error handler')
  call MPI_Comm_free(comm)

  state = 5
  call MPI_Grequest_start(query, release, cancel, state, request)
  call MPI_Cancel(request)
  call MPI_Grequest_complete(request)
  call MPI_Wait(request, status)
  call check(status%MPI_TAG == 6 .and. state == -6, 'generalized request')

  ! Its callbacks will need translating once this succeeds.
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
  call MPI_Register_datarep('own', MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, extent_in_file, state, code)
  call check(code == MPI_ERR_UNSUPPORTED_OPERATION, 'data representation')

  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'
contains
  include '../check.inc'
end program
