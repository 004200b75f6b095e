# pes: 3
# flags: -race
# expect: race
from mpi4py import MPI

window = MPI.Win.Allocate(4, comm=MPI.COMM_WORLD)
window.Fence()
window.Put(b"data", 0)  # <- here
window.Fence()
window.Free()
