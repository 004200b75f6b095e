"""Each rank integrates its share of 4 / (1 + x^2), and the sum is pi.

    simrun -pes 4 examples/pi/pi.py
"""
import math

from mpi4py import MPI

STEPS = 100_000


def share(rank: int, size: int) -> float:
    midpoints = ((step + 0.5) / STEPS for step in range(rank, STEPS, size))
    return sum(4 / (1 + x * x) for x in midpoints) / STEPS


def main() -> None:
    world = MPI.COMM_WORLD
    pi = world.reduce(share(world.rank, world.size), op=MPI.SUM, root=0)
    if world.rank == 0:
        print(f"pi is about {pi:.9f}, from {world.size} ranks")
        print("ok" if math.isclose(pi, math.pi) else "wrong")


if __name__ == "__main__":
    main()
