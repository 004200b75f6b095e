! Array sections with gaps, in every kind of call.
! pes: 3
! expect: ok
program sections
  use mpi_f08
  implicit none
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  integer :: rank, next, previous, i

  call MPI_Init()
  call MPI_Comm_rank(world, rank)
  next = modulo(rank + 1, 3)
  previous = modulo(rank - 1, 3)
  call every_stride_and_count()
  call derived_datatypes()
  call pointer_to_components()
  call expressions()
  call collectives()
  call one_sided()
  call refusals()
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'ok'

contains

  ! Fortran's own assignment is the model.
  subroutine every_stride_and_count()
    integer, asynchronous :: from(6, 5, 2), to(6, 5, 2)
    integer :: expected(6, 5, 2), flat(60), stride, first, last, n, count
    type(MPI_Request) :: requests(2)
    from = reshape([(i, i = 1, 60)], shape(from))
    do stride = -3, 3
      if (stride == 0) cycle
      first = merge(1, 6, stride > 0)
      last = 7 - first
      n = size(from(first:last:stride, 1:5:2, :))
      do count = 0, n
        flat(:n) = pack(from(first:last:stride, 1:5:2, :), .true.)
        flat(count + 1:) = -1
        expected = -1
        expected(first:last:stride, 2:4, :) = reshape(flat, [n / 6, 3, 2])

        to = -1
        call MPI_Irecv(to(first:last:stride, 2:4, :), n, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1))
        call MPI_Isend(from(first:last:stride, 1:5:2, :), count, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2))
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(to == expected), 'nonblocking message')

        to = -1
        call MPI_Sendrecv(from(first:last:stride, 1:5:2, :), int(count, MPI_COUNT_KIND), MPI_INTEGER, 0, 0, &
                          to(first:last:stride, 2:4, :), int(n, MPI_COUNT_KIND), MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
        call check(all(to == expected), 'blocking message')
      end do
    end do
  end subroutine

  ! A datatype applies to the section's elements as if they had no gaps.
  subroutine derived_datatypes()
    integer, asynchronous :: from(12)
    integer :: to(3)
    type(MPI_Datatype) :: alternate
    type(MPI_Request) :: request
    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, alternate)
    call MPI_Type_commit(alternate)
    call MPI_Send_init(from(1:12:2), 1, alternate, next, 0, world, request)
    call MPI_Type_free(alternate)
    from = [(i, i = 1, 12)]
    call MPI_Start(request)
    call MPI_Recv(to, 3, MPI_INTEGER, previous, 0, world, MPI_STATUS_IGNORE)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call MPI_Request_free(request)
    call check(all(to == [1, 5, 9]), 'vector over a section')
  end subroutine

  subroutine pointer_to_components()
    type particle
      real(8) :: mass
      integer :: id
    end type
    type(particle), target, asynchronous :: particles(4)
    integer, pointer :: ids(:)
    particles = [(particle(rank, 10 * rank + i), i = 1, 4)]
    ids => particles%id
    call broadcast(ids)
    call check(all(particles%id == [11, 12, 13, 14]) .and. all(nint(particles%mass) == rank), 'components')
  end subroutine

  ! Here gfortran does not know that the pointer is to components, and so makes no copy of its own.
  subroutine broadcast(values)
    integer, pointer, asynchronous :: values(:)
    type(MPI_Request) :: request
    call MPI_Ibcast(values, size(values), MPI_INTEGER, 1, world, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
  end subroutine

  ! Each of these gets its descriptor from another part of the compiler.
  subroutine expressions()
    integer, allocatable :: grown(:, :)
    character(len=2), allocatable :: words(:)
    character(len=4) :: joined
    grown = reshape([1, 2, 3, 4], [2, 2])
    call check(all(echo(grown) == [1, 2, 3, 4]), 'allocatable')
    call check(all(echo(transpose(grown)) == [1, 3, 2, 4]), 'transpose')
    call check(all(echo(pack(grown, grown > 0)) == [1, 2, 3, 4]), 'pack')
    call check(all(echo(matmul(grown, grown)) == [7, 10, 15, 22]), 'matmul')
    call check(all(echo(echo(2 * grown)) == [2, 4, 6, 8]), 'function result')
    words = ['ab', 'cd', 'ef']
    call MPI_Allgather(words(3:1:-2), 4, MPI_CHARACTER, joined, 4, MPI_CHARACTER, MPI_COMM_SELF)
    call check(joined == 'efab', 'strings')
  end subroutine

  function echo(values) result(received)
    integer, intent(in) :: values(..)
    integer, allocatable :: received(:)
    allocate (received(size(values)))
    call MPI_Allgather(values, size(values), MPI_INTEGER, received, size(values), MPI_INTEGER, MPI_COMM_SELF)
  end function

  subroutine collectives()
    integer, asynchronous :: grid(3, 3)
    type(MPI_Request) :: request
    logical :: done
    grid = rank
    call MPI_Allreduce(MPI_IN_PLACE, grid(1, :), 3, MPI_INTEGER, MPI_SUM, world)
    call check(all(grid(1, :) == 3) .and. all(grid(2:, :) == rank), 'allreduce')

    call MPI_Ialltoall(grid(2, :), 1, MPI_INTEGER, grid(3, :), 1, MPI_INTEGER, world, request)
    done = .false.
    do while (.not. done)
      call MPI_Test(request, done, MPI_STATUS_IGNORE)
    end do
    call check(all(grid(3, :) == [0, 1, 2]) .and. all(grid(1, :) == 3), 'nonblocking alltoall')

    call MPI_Allreduce_init(grid(1, :), grid(2, :), 3, MPI_INTEGER, MPI_MAX, world, MPI_INFO_NULL, request)
    do i = 1, 2
      grid(1, :) = i * rank
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(grid(2, :) == 2 * i), 'persistent allreduce')
    end do
    grid = 7
    call MPI_Request_free(request)
    call check(all(grid == 7), 'an inactive request leaves its buffer alone')
  end subroutine

  subroutine one_sided()
    integer, asynchronous :: exposed(4), grid(2, 4)
    type(MPI_Win) :: win
    exposed = 100
    grid(1, :) = [(10 * rank + i, i = 1, 4)]
    call MPI_Win_create(exposed, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, world, win)
    call MPI_Win_fence(0, win)
    call MPI_Accumulate(grid(1, :), 4, MPI_INTEGER, next, 0_MPI_ADDRESS_KIND, 4, MPI_INTEGER, MPI_SUM, win)
    call MPI_Win_fence(0, win)
    call MPI_Get(grid(2, :), 4, MPI_INTEGER, next, 0_MPI_ADDRESS_KIND, 4, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    call check(all(grid(2, :) == grid(1, :) + 100), 'accumulate and get')
    call MPI_Win_free(win)
  end subroutine

  subroutine refusals()
    integer, asynchronous :: grid(2, 4)
    type(MPI_Comm) :: lenient
    type(MPI_Request) :: request
    type(MPI_Win) :: win
    integer :: code
    call MPI_Comm_dup(world, lenient)
    call MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN)
    call MPI_Irecv(grid(1, :), 5, MPI_INTEGER, previous, 0, lenient, request, code)
    call check(code == MPI_ERR_BUFFER, 'count beyond the section')
    call MPI_Irecv(grid(1, :), 2, MPI_DOUBLE_PRECISION, previous, 0, lenient, request, code)
    call check(code == MPI_ERR_UNSUPPORTED_OPERATION, 'item across a gap')
    call MPI_Win_create(grid(1, :), 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, lenient, win, code)
    call check(code == MPI_ERR_BUFFER, 'window with gaps')
    call MPI_Comm_free(lenient)
  end subroutine

  include '../check.inc'
end program
