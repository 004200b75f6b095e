"""Solves the five-point Poisson problem on a grid with hypre's multigrid, and checks the residual."""
from petsc4py import PETSc

SIDE = 200
matrix = PETSc.Mat().createAIJ([SIDE * SIDE] * 2, nnz=5)
for row in range(*matrix.getOwnershipRange()):
    i, j = divmod(row, SIDE)
    near = [a * SIDE + b for a, b in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)) if 0 <= a < SIDE and 0 <= b < SIDE]
    matrix.setValues(row, [row, *near], [4] + [-1] * len(near))
matrix.assemble()
solution, source = matrix.createVecs()
source.set(1)
solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("cg")
solver.getPC().setType("hypre")
solver.setTolerances(rtol=1e-10)
solver.solve(source, solution)
assert (matrix * solution - source).norm() < 1e-6 * source.norm()
