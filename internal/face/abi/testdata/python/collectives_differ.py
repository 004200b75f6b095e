# pes: 2
# expect: misuse
from mpi4py import MPI


def share(world: MPI.Comm) -> None:
    world.Bcast(bytearray(4), root=world.rank)  # <- here


share(MPI.COMM_WORLD)
