"""Solves -u'' = 2 on (0, 1), whose answer x(1 - x) finite differences give exactly."""
from petsc4py import PETSc

N = 199
matrix = PETSc.Mat().createAIJ([N, N], nnz=3)
rows = range(*matrix.getOwnershipRange())
for i in rows:
    for j in range(max(i - 1, 0), min(i + 2, N)):
        matrix[i, j] = (2 if i == j else -1) * (N + 1) ** 2
matrix.assemble()
solution, source = matrix.createVecs()
source.set(2)
for method, preconditioner in ("cg", "hypre"), ("preonly", "lu"):
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(method)
    solver.setTolerances(rtol=1e-12)
    solver.getPC().setType(preconditioner)
    solver.getPC().setFactorSolverType("mumps")
    solver.solve(source, solution)
    solver.destroy()
    assert abs(solution.max()[1] - 0.25) < 1e-9, preconditioner
assert PETSc.COMM_WORLD.size == 4
PETSc.Sys.Print("ok")
