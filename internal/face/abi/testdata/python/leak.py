# mpi4py calls MPI_Finalize when no Python code is running any more.
# pes: 1
# expect: 0
# stderr: MPI_Finalize  (as Python exits)
# stderr: leak.py:8
from mpi4py import MPI

kept = MPI.INT.Dup()
