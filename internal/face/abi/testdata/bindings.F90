! Built with another library's mpif.h and modules, this uses what each binding expects of that library's own.
subroutine add(in, inout, length, datatype)
  include 'mpif.h'
  integer :: length, datatype, in(length), inout(length)
  if (datatype == MPI_INTEGER) inout = inout + in
end subroutine

subroutine with_header(rank, ranks)
  implicit none
  include 'mpif.h'
  external add
  integer :: rank, ranks, n, op, key, copy, file, ierror, length, status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2), requests(2)
  integer(MPI_ADDRESS_KIND) :: value
  character(MPI_MAX_OBJECT_NAME) :: name
  logical :: found
  n = 1
  call MPI_Op_create(add, .true., op, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, n, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierror)
  call MPI_Op_free(op, ierror)
  if (n /= ranks .or. op /= MPI_OP_NULL) error stop 1
  call MPI_Irecv(n, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, requests(1), ierror)
  call MPI_Isend(rank, 1, MPI_INTEGER, 0, 7, MPI_COMM_SELF, requests(2), ierror)
  call MPI_Waitall(2, requests, statuses, ierror)
  call MPI_Get_count(statuses(:, 1), MPI_INTEGER, length, ierror)
  if (n /= rank .or. statuses(MPI_TAG, 1) /= 7 .or. length /= 1 .or. any(requests /= MPI_REQUEST_NULL)) error stop 2
  call MPI_Wait(MPI_REQUEST_NULL, MPI_STATUS_IGNORE, ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  call MPI_Recv(n, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, ierror)
  if (status(MPI_SOURCE) /= MPI_PROC_NULL) error stop 3
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierror)
  if (.not. found .or. value /= huge(n)) error stop 4
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, value, ierror)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, 2_8**40, ierror)
  call MPI_Comm_dup(MPI_COMM_SELF, copy, ierror)
  call MPI_Comm_get_attr(copy, key, value, found, ierror)
  if (value /= 2_8**40 .or. in_c(copy) /= 1 .or. in_c(MPI_COMM_WORLD) /= ranks) error stop 5
  call MPI_Comm_free(copy, ierror)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierror)
  if (name /= 'MPI_COMM_WORLD' .or. copy /= MPI_COMM_NULL) error stop 6
  call MPI_File_open(MPI_COMM_SELF, '/no/such/file', MPI_MODE_RDONLY, MPI_INFO_NULL, file, n)
  call MPI_Error_class(n, length, ierror)
  if (length /= MPI_ERR_NO_SUCH_FILE) error stop 7
contains
  integer function in_c(comm)
    integer :: comm, size_in_c
    in_c = size_in_c(comm)
  end function
end subroutine

#ifndef NO_MODULES
subroutine with_module()
  use mpi
  implicit none
  real(8) :: grid(3)
  integer :: bytes, ierror
  call MPI_Sizeof(grid, bytes, ierror)
  if (bytes /= 8 .or. MPI_Wtime() <= 0) error stop 10
end subroutine

subroutine with_f08(rank, ranks)
  use mpi_f08
  implicit none
  integer :: rank, ranks, grid(2, 3), bytes, key, weights
  integer(MPI_ADDRESS_KIND) :: value
  class(*), allocatable :: anything
  type(MPI_Comm) :: graph
  type(MPI_Status) :: status
  logical :: flag
  grid = 1
  call MPI_Allreduce(MPI_IN_PLACE, grid(1, :), 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (any(grid(1, :) /= ranks) .or. any(grid(2, :) /= 1)) error stop 20
  call MPI_Sendrecv_replace(grid, 6, MPI_INTEGER, rank, 4, rank, MPI_ANY_TAG, MPI_COMM_WORLD, status)
  call PMPI_Sendrecv_replace(grid, 6, MPI_INTEGER, rank, 4, rank, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_Sizeof(grid, bytes)
  if (status%MPI_SOURCE /= rank .or. status%MPI_TAG /= 4 .or. bytes /= 4) error stop 21
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [rank], MPI_UNWEIGHTED, 1, [rank], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph)
  call MPI_Dist_graph_neighbors_count(graph, bytes, weights, flag)
  allocate (anything, source=graph)
  if (flag .or. graph == MPI_COMM_NULL .or. storage_size(anything) /= 32) error stop 22
  call MPI_Comm_free(graph)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_8)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, flag)
  if (graph /= MPI_COMM_NULL .or. value /= huge(key)) error stop 23
  if (command_argument_count() > 0) call MPI_Recv(grid, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, status) ! deadlock
end subroutine
#endif

program bindings
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, ierror
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call with_header(rank, ranks)
#ifndef NO_MODULES
  call with_module()
  call with_f08(rank, ranks)
#endif
  call MPI_Finalize(ierror)
  if (rank == 0 .and. ranks == 2) print '(a)', 'ok'
end program
