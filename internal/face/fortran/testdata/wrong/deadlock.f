! pes: 2
! expect: deadlock
! stderr: MPI_Recv
      program stuck
      include 'mpif.h'
      call mpi_init(ierr)
      call mpi_comm_rank(mpi_comm_world, me, ierr)
      call take(1 - me)
      call mpi_finalize(ierr)
      end

      subroutine take(m)
      include 'mpif.h'
      integer s(mpi_status_size)
      call mpi_recv(n, 1, mpi_int, m, 0, mpi_comm_world, s, k) ! <- here
      end
