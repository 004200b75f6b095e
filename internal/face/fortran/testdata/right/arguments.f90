! The mpi module: strings, indices, special constants and arrays of handles.
! pes: 2
! expect: ok
program arguments
  use mpi
  implicit none
  integer :: rank, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
  call strings()
  call indices()
  call handle_arrays()
  call addresses()
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'ok'

contains

  subroutine strings()
    character(len=MPI_MAX_INFO_KEY) :: key
    character(len=6) :: short
    integer :: info, length
    logical :: found
    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, repeat('k', 256), 'value', ierror)
    call check(ierror == MPI_ERR_INFO_KEY, 'key too long')
    call MPI_Info_set(info, '  ', 'value', ierror)
    call check(ierror == MPI_ERR_INFO_KEY, 'blank key')
    call MPI_Info_set(info, ' ' // repeat('k', 255) // '  ', ' a long value ', ierror)
    call MPI_Info_get_nthkey(info, 0, key, ierror)
    call check(len(key) == 255 .and. key == repeat('k', 255), 'longest key')

    short = 'as was'
    length = 0
    call MPI_Info_get_string(info, key, length, short, found, ierror)
    call check(found .and. length == 12 .and. short == 'as was', 'length alone')
    call MPI_Info_get_string(info, key, length, short, found, ierror)
    call check(short == 'a long', 'cut to the variable')
    call MPI_Info_get(info, key, 4, short, found, ierror)
    call check(short == 'a lo', 'cut to valuelen')
    call MPI_Info_get_string(info, 'absent', length, short, found, ierror)
    call check(.not. found .and. length == 12 .and. short == 'a lo', 'absent key')
    call MPI_Info_free(info, ierror)

    call MPI_Comm_set_name(MPI_COMM_WORLD, ' all   ', ierror)
    call MPI_Comm_get_name(MPI_COMM_WORLD, short, length, ierror)
    call check(short == ' all' .and. length == 4, 'a name keeps its leading blanks')
  end subroutine

  subroutine indices()
    integer :: requests(3), which(3), statuses(MPI_STATUS_SIZE, 3), count, letter_count
    character(len=3) :: word
    type(MPI_Status) :: status
    requests = MPI_REQUEST_NULL
    call MPI_Waitany(3, requests, which(1), MPI_STATUS_IGNORE, ierror)
    call check(which(1) == MPI_UNDEFINED, 'no active request')
    call MPI_Irecv(word, 3, MPI_CHARACTER, 1 - rank, MPI_ANY_TAG, MPI_COMM_WORLD, requests(3), ierror)
    call MPI_Send('hi', 2, MPI_CHARACTER, 1 - rank, 7, MPI_COMM_WORLD, ierror)
    call MPI_Waitsome(3, requests, count, which, statuses, ierror)
    call MPI_Get_count(statuses(:, 1), MPI_CHARACTER, letter_count, ierror)
    call check(count == 1 .and. which(1) == 3 .and. all(requests == MPI_REQUEST_NULL), 'waitsome')
    call check(word(:letter_count) == 'hi' .and. statuses(MPI_SOURCE, 1) == 1 - rank, 'status')
    call MPI_Status_f2f08(statuses(:, 1), status, ierror)
    call check(status%MPI_TAG == 7, 'status as a type')
    call MPI_Ibarrier(MPI_COMM_WORLD, requests(1), ierror)
    call MPI_Waitany(3, requests, which(1), MPI_STATUS_IGNORE, ierror)
    call check(which(1) == 1 .and. all(MPI_STATUS_IGNORE == 0), 'waitany')
  end subroutine

  subroutine handle_arrays()
    integer :: pair, values(2), graph, in, out
    logical :: weighted
    values = rank
    call MPI_Alltoallw(MPI_IN_PLACE, [0], [0], [0], values, [1, 1], [0, 4], [MPI_INTEGER, MPI_INTEGER], MPI_COMM_WORLD, ierror)
    call check(all(values == [0, 1]), 'alltoallw in place')
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], MPI_UNWEIGHTED, 1, [1 - rank], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, ierror)
    call check(.not. weighted, 'unweighted')
    call MPI_Type_contiguous(2, MPI_INTEGER, pair, ierror)
    call MPI_Type_commit(pair, ierror)
    call MPI_Neighbor_alltoallw([rank, 5], [1], [0_MPI_ADDRESS_KIND], [pair], values, [2], [0_MPI_ADDRESS_KIND], [MPI_INTEGER], graph, ierror)
    call check(all(values == [1 - rank, 5]), 'neighbor_alltoallw')
    call MPI_Type_free(pair, ierror)
    call MPI_Comm_free(graph, ierror)
    call check(pair == MPI_DATATYPE_NULL .and. graph == MPI_COMM_NULL, 'freed handles')
  end subroutine

  subroutine addresses()
    use, intrinsic :: iso_c_binding
    real(8) :: x
    real(8), pointer :: allocated
    integer(MPI_ADDRESS_KIND) :: place(1)
    type(c_ptr) :: memory
    integer :: absolute, bytes
    call MPI_Get_address(x, place(1), ierror)
    call MPI_Type_create_struct(1, [1], place, [MPI_DOUBLE_PRECISION], absolute, ierror)
    call MPI_Type_commit(absolute, ierror)
    x = 40 + rank
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, ierror)
    call MPI_Type_free(absolute, ierror)
    call MPI_Sizeof(x, bytes, ierror)
    call check(nint(x) == 41 .and. bytes == 8 .and. MPI_Aint_diff(MPI_Aint_add(place(1), 3_8), place(1)) == 3, 'MPI_BOTTOM')
    call MPI_Alloc_mem(8_MPI_ADDRESS_KIND, MPI_INFO_NULL, memory, ierror)
    call c_f_pointer(memory, allocated)
    allocated = MPI_Wtime()
    call check(allocated <= PMPI_Wtime(), 'clock')
    call PMPI_Free_mem(allocated, ierror)
    call check(ierror == MPI_SUCCESS, 'free_mem')
  end subroutine

  include '../check.inc'
end program
