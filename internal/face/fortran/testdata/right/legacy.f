C Buffers of several types in one file, the attribute calls of MPI 1, a
C profiling routine, and a comment with src/*.f that C would not end.
! pes: 2
! cflags: -w
! expect: ok
      PROGRAM LEGACY
      INCLUDE 'mpif.h'
      DOUBLE PRECISION X(2)
      CHARACTER*4 WORD
      LOGICAL FOUND
      COMMON /COUNTS/ NCALLS
      NCALLS = 0
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, ME, IERR)
      X(2) = ME + 1
      WORD = 'none'
      IF (ME .EQ. 1) WORD = 'sent'
      CALL MPI_BCAST(X, 2, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD,
     &     IERR)
      CALL MPI_BCAST(WORD, 4, MPI_CHARACTER, 1, MPI_COMM_WORLD, IERR)
      IF (NINT(X(2)) .NE. 2 .OR. WORD .NE. 'sent') STOP 1

C The optimiser must not keep N in a register across the wait.
      CALL MPI_IRECV(N, 1, MPI_INTEGER, 1 - ME, 0, MPI_COMM_WORLD, IREQ,
     &     IERR)
      CALL MPI_BARRIER(MPI_COMM_WORLD, IERR)
      CALL MPI_SEND(ME + 5, 1, MPI_INTEGER, 1 - ME, 0, MPI_COMM_WORLD,
     &     IERR)
      CALL MPI_WAIT(IREQ, MPI_STATUS_IGNORE, IERR)
      IF (N .NE. 6 - ME .OR. NCALLS .NE. 1) STOP 2
      CALL MPI_WAIT(MPI_REQUEST_NULL, MPI_STATUS_IGNORE, IERR)

      CALL MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, KEY, 0,
     &     IERR)
      CALL MPI_ATTR_PUT(MPI_COMM_WORLD, KEY, -7, IERR)
      CALL MPI_COMM_DUP(MPI_COMM_WORLD, NEW, IERR)
      CALL MPI_ATTR_GET(NEW, KEY, N, FOUND, IERR)
      IF (.NOT. FOUND .OR. N .NE. -7) STOP 3
      CALL MPI_COMM_FREE(NEW, IERR)
      CALL MPI_FINALIZE(IERR)
      IF (ME .EQ. 0) WRITE (*, '(A)') 'ok'
      END

      SUBROUTINE MPI_BARRIER(ICOMM, IERR)
      INCLUDE 'mpif.h'
      COMMON /COUNTS/ NCALLS
      NCALLS = NCALLS + 1
      CALL PMPI_BARRIER(ICOMM, IERR)
      END
