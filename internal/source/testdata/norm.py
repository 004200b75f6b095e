from petsc4py import PETSc

vector = PETSc.Vec().createMPI(8)
if PETSc.COMM_WORLD.rank == 0:
    vector.norm()  # norm
PETSc.COMM_WORLD.barrier()
