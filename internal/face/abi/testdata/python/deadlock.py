# The line is the user's, though mpi4py's own Python lies in between. Output that came before is not lost.
# pes: 2
# expect: deadlock
# stderr: both receive first
import sys

from mpi4py import MPI
from mpi4py.util import pkl5

world = pkl5.Intracomm(MPI.COMM_WORLD)
print("both receive first", end="", file=sys.stderr)
world.recv(source=1 - world.rank)  # <- here
