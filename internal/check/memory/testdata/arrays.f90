! As mpi.c, with Fortran's arrays.
module state
  use mpi
  implicit none
  integer :: rank, n, ierr
  logical :: wrong
  real(4), allocatable :: field(:, :)
contains
  subroutine receive
    real(8) :: room(64)
    call MPI_Recv(room, 64, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine post(values, request)
    real(8), contiguous :: values(:)
    integer :: request
    call MPI_Isend(values, size(values), MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr) ! <- lifetime_temporary
  end subroutine

  subroutine post_and_wait(value)
    real(8) :: value
    integer :: request
    call MPI_Isend(value, 1, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine type_of_local
    integer :: counts(8)
    counts = 0
    call MPI_Bcast(counts, 2, merge(MPI_REAL8, MPI_INTEGER, wrong), 0, MPI_COMM_WORLD, ierr) ! <- type_of_local
  end subroutine

  subroutine type_of_module_array
    allocate (field(n, n), source=0.0)
    call MPI_Bcast(field(1, 2), 2, merge(MPI_REAL8, MPI_REAL, wrong), 0, MPI_COMM_WORLD, ierr) ! <- type_of_module_array
  end subroutine

  subroutine type_of_allocatable
    integer(8), allocatable :: ids(:)
    allocate (ids(n), source=0_8)
    call MPI_Bcast(ids, n, merge(MPI_INTEGER, MPI_INTEGER8, wrong), 0, MPI_COMM_WORLD, ierr) ! <- type_of_allocatable
  end subroutine

  subroutine bounds_of_allocatable
    real(8), allocatable :: values(:)
    allocate (values(n), source=0d0)                                                         ! <- bounds_of_allocatable
    call MPI_Bcast(values(merge(2, 1, wrong)), n, MPI_REAL8, 0, MPI_COMM_WORLD, ierr) ! <- bounds_of_allocatable
  end subroutine

  subroutine lifetime_deallocate
    real(8), allocatable :: values(:)
    integer :: request
    allocate (values(n), source=0d0)
    call MPI_Isend(values, n, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr) ! <- lifetime_deallocate
    if (wrong) deallocate (values)                                                   ! <- lifetime_deallocate
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine lifetime_temporary
    real(8), allocatable :: grid(:, :)
    integer :: request
    allocate (grid(n, n), source=0d0)
    if (wrong) then
      call post(grid(1, :), request) ! <- lifetime_temporary
    else
      call post(grid(:, 1), request)
    end if
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine lifetime_temporary_on_stack
    integer :: request
    if (wrong) then
      call MPI_Isend(2d0*n, 1, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr) ! <- lifetime_temporary_on_stack
    else
      call MPI_Isend(2d0, 1, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
    end if
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine lifetime_automatic
    integer :: request
    call post_automatic(request)
    if (wrong) call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine post_automatic(request)
    integer :: request
    real(8) :: values(n)
    values = 0
    call MPI_Isend(values, n, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr) ! <- lifetime_automatic
    if (wrong) return
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine carve(user, space)
    external :: user
    real(8) :: space(*)
    call user(space, n)
  end subroutine

  subroutine likes
    external :: share_integers
    real(8) :: a, b, c, reals(4), automatic(n)
    real(8), allocatable :: work(:)
    integer :: integers(12), request
    complex(8) :: waves(2)
    character(8) :: word
    common /together/ a, b, c
    equivalence (reals, integers)
    integers = 0; waves = 0; word = ''; automatic = 0
    allocate (work(2*n), source=0d0)
    call MPI_Bcast(a, 3, MPI_REAL8, 0, MPI_COMM_WORLD, ierr)
    call MPI_Bcast(reals, 12, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
    call MPI_Bcast(waves, 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
    call MPI_Bcast(word, 8, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
    call carve(share_integers, work(n + 1))
    call post_and_wait(a + 1)
    call MPI_Isend(automatic, n, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
    call receive
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine like_a_temporary
    real(8) :: values(3)
    integer :: request
    values = n
    associate (doubled => 2*values)
      call MPI_Isend(doubled, 3, MPI_REAL8, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
      call receive
      call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    end associate
  end subroutine
end module

subroutine share_integers(integers, count)
  use mpi
  integer :: count, integers(count), ierr
  call MPI_Bcast(integers, count, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
end subroutine

program arrays
  use state
  implicit none
  character(40) :: name
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call get_command_argument(1, name)
  n = 6 + command_argument_count()
  wrong = name /= ''
  call run('type_of_local', type_of_local)
  call run('type_of_module_array', type_of_module_array)
  call run('type_of_allocatable', type_of_allocatable)
  call run('bounds_of_allocatable', bounds_of_allocatable)
  call run('lifetime_deallocate', lifetime_deallocate)
  call run('lifetime_temporary', lifetime_temporary)
  call run('lifetime_temporary_on_stack', lifetime_temporary_on_stack)
  call run('lifetime_automatic', lifetime_automatic)
  call run('likes', likes)
  call run('likes', like_a_temporary)
  call MPI_Finalize(ierr)
contains
  subroutine run(scenario, body)
    character(*) :: scenario
    external :: body
    if (name == '' .or. name == scenario) call body
  end subroutine
end program
