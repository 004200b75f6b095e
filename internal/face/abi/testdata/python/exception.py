# An uncaught exception ends the job, though another rank waits.
# pes: 2
# expect: 1
# stderr: ZeroDivisionError
from mpi4py import MPI

MPI.COMM_WORLD.allreduce(1 / MPI.COMM_WORLD.rank)
