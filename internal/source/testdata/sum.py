from petsc4py import PETSc

vector = PETSc.Vec().createMPI(8)
if PETSc.COMM_WORLD.rank == 0:
    vector.sum()  # sum
PETSc.COMM_WORLD.barrier()
