C     An old program: fixed form, implicit types, and buffers of
C     several types and ranks in calls of one routine.
      PROGRAM OLD
      INCLUDE 'mpif.h'
      DOUBLE PRECISION X(2, 2)
      CHARACTER*5 WORD
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, ME, IERR)
      N = 3 - ME
      X(2, 2) = 2 + ME
      WORD = 'wrong'
      IF (ME .EQ. 0) WORD = 'right'
      CALL MPI_BCAST(N, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, IERR)
      CALL MPI_BCAST(X, 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD,
     &               IERR)
      CALL MPI_BCAST(WORD, 5, MPI_CHARACTER, 0, MPI_COMM_WORLD, IERR)
      IF (ME .EQ. 1) WRITE (*, '(A, 2I2)') WORD, N, INT(X(2, 2))
      CALL MPI_FINALIZE(IERR)
      END
