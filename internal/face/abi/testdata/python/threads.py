# Finding a call's line takes the interpreter's lock, which must not meet the rank's the wrong way round.
# pes: 2
# expect: ok
from concurrent.futures import ThreadPoolExecutor

from mpi4py import MPI

world = MPI.COMM_WORLD


def exchange(tag: int) -> bool:
    return all(world.sendrecv(i, 1 - world.rank, tag, recvtag=tag) == i for i in range(100))


with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(exchange, range(4)))
if world.rank == 0:
    print("ok")
