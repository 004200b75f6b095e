import sys
import threading

from mpi4py import MPI

world = MPI.COMM_WORLD
scenario = sys.argv[1]


def receive():
    world.Recv([bytearray(4), MPI.INT], 1 - world.rank)  # receive


def send():
    world.Send([bytearray(4), MPI.FLOAT], 1)  # send


if scenario == "threads":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
if world.rank == 0:
    send()  # sender
else:
    receive()  # caller
