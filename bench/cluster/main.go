//go:build mpi

// Cluster times calls of the Go API on a real MPI against the same calls from C, by turns in the same two processes.
//
//	CC=mpicc go build -tags mpi ./bench/cluster && mpiexec -n 2 ./cluster
package main

/*
#include <mpi.h>

static MPI_Win win;

static void open_window(int count) {
    double *base;
    MPI_Win_allocate(count * sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_lock_all(0, win);
}

static void close_window(void) {
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void ping_pong(int rank, double *data, int count, int times) {
    MPI_Status status;
    while (times--) {
        if (rank == 0) MPI_Send(data, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(data, count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &status);
        if (rank == 1) MPI_Send(data, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
}

static void put(int rank, double *data, int count, int times) {
    while (rank == 0 && times--) {
        MPI_Put(data, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, win);
        MPI_Win_flush(1, win);
    }
}

static void allreduce(double *data, double *sums, int count, int times) {
    while (times--) MPI_Allreduce(data, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}
*/
import "C"

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/window"
)

const (
	rounds = 501
	large  = 1 << 20 / 8 // elements
)

// A pattern is the same loop in both languages.
type pattern struct {
	name      string
	calls     int // that lie one after another in a pass of the loop
	inC, inGo func(times int)
}

func patterns(world *sim.Comm, win *window.Window[float64], count int) []pattern {
	rank, data, sums := world.Rank(), make([]float64, count), make([]float64, count)
	for i := range data {
		data[i] = 1
	}
	return []pattern{
		{"ping-pong", 4, func(times int) { C.ping_pong(C.int(rank), (*C.double)(&data[0]), C.int(count), C.int(times)) }, func(times int) {
			for range times {
				if rank == 0 {
					sim.Send(world, data, 1, 0)
				}
				sim.Recv(world, data, 1-rank, 0)
				if rank == 1 {
					sim.Send(world, data, 0, 0)
				}
			}
		}},
		{"put and flush", 2, func(times int) { C.put(C.int(rank), (*C.double)(&data[0]), C.int(count), C.int(times)) }, func(times int) {
			for ; rank == 0 && times > 0; times-- {
				win.Put(data, 1, 0)
				win.Flush(1)
			}
		}},
		{"allreduce", 1, func(times int) { C.allreduce((*C.double)(&data[0]), (*C.double)(&sums[0]), C.int(count), C.int(times)) }, func(times int) {
			for range times {
				sim.Allreduce(world, data, sums, sim.Sum)
			}
		}},
	}
}

// measure gives the nanoseconds for a pass in the fastest round, which other work has disturbed least, and Go's allocations in one.
func (p pattern) measure(world *sim.Comm, times int) (inC, inGo, allocations float64) {
	var samples [2][rounds]float64
	var before, after runtime.MemStats
	p.inGo(times)
	runtime.ReadMemStats(&before)
	for round := range rounds {
		for language, loop := range []func(int){p.inC, p.inGo} {
			world.Barrier()
			began := time.Now()
			loop(times)
			samples[language][round] = float64(time.Since(began)) / float64(times)
		}
	}
	runtime.ReadMemStats(&after)
	return slices.Min(samples[0][:]), slices.Min(samples[1][:]), float64(after.Mallocs-before.Mallocs) / float64(rounds*times)
}

func compare(world *sim.Comm) {
	if world.Size() != 2 {
		panic("start 2 ranks")
	}
	win := window.Allocate[float64](world, large)
	win.LockAll()
	defer win.UnlockAll()
	C.open_window(large)
	defer C.close_window()
	if world.Rank() == 0 {
		fmt.Printf("%-14s %8s %9s %9s %14s %7s %12s\n", "", "bytes", "C, ns", "Go, ns", "more, a call", "Go / C", "allocations")
	}
	for _, size := range []struct{ count, times int }{{1, 200}, {large, 4}} {
		for _, p := range patterns(world, win, size.count) {
			if inC, inGo, allocations := p.measure(world, size.times); world.Rank() == 0 {
				fmt.Printf("%-14s %8d %9.0f %9.0f %14.0f %7.2f %12.2f\n", p.name, 8*size.count, inC, inGo, (inGo-inC)/float64(p.calls), inGo/inC, allocations)
			}
		}
	}
}

func main() {
	if err := sim.Run(compare); err != nil {
		log.Fatal(err)
	}
}
