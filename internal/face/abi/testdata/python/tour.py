# Objects, buffers, callbacks, windows and errors through mpi4py.
# pes: 3
# expect: ok
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
following, previous = (rank + 1) % size, (rank - 1) % size
assert size == 3 and "simrun" in MPI.Get_library_version()

status = MPI.Status()
assert world.sendrecv({"from": rank}, following, sendtag=5, status=status) == {"from": previous}
assert (status.source, status.tag) == (previous, 5)
assert world.allreduce([rank]) == [0, 1, 2]

duplicate, request = world.Idup()
request.Wait()
assert duplicate.Compare(world) == MPI.CONGRUENT
duplicate.Free()


def multiply(given: MPI.buffer, result: MPI.buffer, datatype: MPI.Datatype) -> None:
    assert datatype == MPI.DOUBLE
    memoryview(result).cast("d")[0] *= memoryview(given).cast("d")[0]


product, op = array("d", [rank + 2]), MPI.Op.Create(multiply, commute=True)
world.Allreduce(MPI.IN_PLACE, product, op)
op.Free()
assert product[0] == 24

mine = array("i", [rank])
window = MPI.Win.Allocate(mine.itemsize, mine.itemsize, comm=world)
window.Fence()
window.Put(mine, following)
window.Fence()
assert memoryview(window).cast("i")[0] == previous and window.flavor == MPI.WIN_FLAVOR_ALLOCATE
window.Free()

try:
    world.Send(mine, size)
    raise AssertionError("no error")
except MPI.Exception as error:
    assert error.error_class == MPI.ERR_RANK

if rank == 0:
    print("ok")
