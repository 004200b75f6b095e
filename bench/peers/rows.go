//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A kind says what a workload is written against, and so which systems can run it.
type kind int

const (
	mpi kind = iota
	shmem
	hip
	petsc // a Python program on conda-forge's petsc4py, which is built for MPICH
	goProgram
	goBenchmark
	bare
)

// A workload is one command. Rows that name equal workloads share their runs.
type workload struct {
	kind        kind
	sources     string // relative to bench/, with spaces between
	ranks       int
	flags, args string // simrun's, and the program's
	finds       bool   // it must end with a finding
}

// A figure is one of the numbers that a workload gives.
type figure struct {
	workload
	name string
}

// Every run has these figures besides those that it prints.
const (
	wholeCommand = "whole command"
	peakResident = "peak resident"
)

func (w workload) figure(name string) figure { return figure{w, name} }

func (w workload) with(flags string) workload {
	w.flags = flags
	return w
}

type unit int

const (
	nanoseconds unit = iota
	bytes
	times
	percent
	perSecond // kept as the nanoseconds that one takes
	allocations
)

// A row is one line of the report.
type row struct {
	name  string
	ours  figure
	peers figure
	over  figure  // ours is divided by this one, from the same round
	each  float64 // and by this number
	unit  unit
	bare  figure
	group string // of rows that are summed up together
}

func (f figure) given() bool { return f.name != "" }

func program(sources string, ranks int, args string) workload {
	return workload{kind: mpi, sources: "workloads/" + sources, ranks: ranks, args: args}
}

func halo(ranks, steps int) workload { return program("halo.c", ranks, strconv.Itoa(steps)) }

func haloMemory(ranks, steps int, flags string) figure {
	return program("halo.c workloads/memory.c", ranks, strconv.Itoa(steps)).with(flags).figure("bytes_a_rank")
}

func machine(args, name string) figure {
	return workload{kind: bare, sources: "workloads/bare.c", args: args}.figure(name)
}

func futexBarrier(processes int) figure {
	return machine(fmt.Sprint("barrier ", processes), "futex_barrier")
}

// goBench is one sub-benchmark of package bench.
func goBench(name string) workload {
	return workload{kind: goBenchmark, sources: ".", args: "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"}
}

var (
	attr      = program("attr.c", 2, "")
	rma       = program("rma.c", 2, "")
	atomicAdd = machine("memory", "atomic_add")
	oneCall   = machine("memory", "empty_call")
	twoCalls  = machine("memory", "two_empty_calls")
)

func allRows() []row {
	var rows []row
	for _, group := range []func() []row{nativeRows, everydayRows, occasionalRows, goroutineRows, goRows, scaleRows, checkingRows, hipRows} {
		rows = append(rows, group()...)
	}
	return rows
}

func nativeRows() []row {
	launch := func(ranks int) row {
		whole := program("launch.c", ranks, "").figure(wholeCommand)
		start := machine(fmt.Sprint("start ", ranks), "process_start")
		return row{name: fmt.Sprint("launch/ranks=", ranks), ours: whole, peers: whole, bare: start}
	}
	haloStep := func(ranks, steps int) row {
		step := halo(ranks, steps).figure("halo_step")
		return row{name: fmt.Sprint("halo/ranks=", ranks), ours: step, peers: step, bare: futexBarrier(ranks)}
	}
	call := func(group string, w workload, name string, bare figure) row {
		return row{name: group + "/" + strings.TrimPrefix(name, "shmem_"), ours: w.figure(name), peers: w.figure(name), bare: bare}
	}
	solve := func(ranks int) row {
		whole := workload{kind: petsc, sources: "workloads/poisson.py", ranks: ranks}.figure(wholeCommand)
		return row{name: fmt.Sprint("petsc/ranks=", ranks), ours: whole, peers: whole}
	}
	openSHMEM := workload{kind: shmem, sources: "workloads/shmem.c", ranks: 2}
	var none figure
	return []row{
		launch(8), launch(64), launch(1024),
		call("attr", attr, "win_get_attr", oneCall),
		call("attr", attr, "win_set_get_attr", twoCalls),
		call("attr", attr, "topo_test", oneCall),
		call("attr", attr, "info_set_get", none),
		call("attr", attr, "win_set_info", none),
		call("attr", attr, "win_get_info", none),
		call("attr", attr, "win_allocate_free", futexBarrier(2)),
		call("rma", rma, "put_flush", twoCalls),
		call("rma", rma, "get_flush", twoCalls),
		call("rma", rma, "fetch_add_flush", atomicAdd),
		call("rma", rma, "put_1mib_flush", machine("memory", "memcpy")),
		call("rma", rma, "ping_pong", futexBarrier(2)),
		haloStep(2, 2000), haloStep(8, 500), haloStep(64, 100),
		solve(2), solve(4),
		call("shmem", openSHMEM, "shmem_put_quiet", twoCalls),
		call("shmem", openSHMEM, "shmem_get", oneCall),
		call("shmem", openSHMEM, "shmem_fetch_add_static", atomicAdd),
		call("shmem", openSHMEM, "shmem_barrier_all", futexBarrier(2)),
	}
}

// goroutineRows are for native ranks as goroutines. The peers' runs are those of nativeRows.
func goroutineRows() []row {
	const mode, schedules = "-mode goroutine", 1000
	beside := func(name string, w workload, figure string) row {
		return row{name: "goroutine/" + name, ours: w.with(mode).figure(figure), peers: w.figure(figure)}
	}
	launch := func(ranks int, name string) figure { return program("launch.c", ranks, "").with(mode).figure(name) }
	var rows []row
	for _, ranks := range []int{8, 64, 1024} {
		rows = append(rows, beside(fmt.Sprint("launch/ranks=", ranks), program("launch.c", ranks, ""), wholeCommand))
	}
	explored := halo(4, 2).with(fmt.Sprint(mode, " -explore ", schedules))
	return append(rows,
		beside("halo/ranks=64", halo(64, 100), "halo_step"),
		row{name: "goroutine/launch/ranks=16384/time", ours: launch(16_384, wholeCommand)},
		row{name: "goroutine/launch/ranks=16384/memory_a_rank", ours: launch(16_384, peakResident), each: 16_384, unit: bytes},
		row{name: "goroutine/launch/ranks=16000/time_over_1600", ours: launch(16_000, wholeCommand), over: launch(1600, wholeCommand), unit: times},
		row{name: "goroutine/launch/ranks=16000/memory_over_1600", ours: launch(16_000, peakResident), over: launch(1600, peakResident), unit: times},
		row{name: "goroutine/explore/schedules", ours: explored.figure(wholeCommand), each: schedules, unit: perSecond})
}

func everydayRows() []row {
	return ringRows("everyday", []ring{{2, 10_000}, {8, 2000}, {64, 200}}, `exchange_8b exchange_4kib exchange_256kib exchange_column sendrecv_1kib
		bcast_8b bcast_1mib reduce_8b allreduce_8kib allreduce_4mib allgather_8b alltoall_1kib comm_split_free lock_accumulate_4kib created_put_fence`)
}

func occasionalRows() []row {
	return ringRows("occasional", []ring{{2, 10_000}, {8, 1000}}, `exchange_indexed make_subarray probe_recv neighbours_1mib neighbours_128kib
		alltoall_16mib bcast_16mib scan_8b allreduce_long_double created_column_fence created_put_start created_get_flush`)
}

type ring struct{ ranks, passes int }

func ringRows(source string, rings []ring, names string) (rows []row) {
	for _, size := range rings {
		w, group := program(source+".c", size.ranks, strconv.Itoa(size.passes)), fmt.Sprint(source, "/ranks=", size.ranks)
		for name := range strings.FieldsSeq(names) {
			rows = append(rows, row{name: group + "/" + name, ours: w.figure(name), peers: w.figure(name), group: group})
		}
	}
	return rows
}

func goRows() []row {
	const mode = "/mode=goroutine"
	var rows []row
	for _, call := range []struct {
		benchmark string
		peers     figure
		allocates bool
	}{
		{"GetAttr/keys=1" + mode, attr.figure("win_get_attr"), false},
		{"PutFlush/bytes=8" + mode, rma.figure("put_flush"), false},
		{"GetFlush" + mode, rma.figure("get_flush"), false},
		{"FetchAddFlush" + mode, rma.figure("fetch_add_flush"), false},
		{"InfoSetGet/keys=1", attr.figure("info_set_get"), true},
		{"WinSetInfo/ranks=2" + mode, attr.figure("win_set_info"), true},
		{"WinGetInfo/ranks=2" + mode, attr.figure("win_get_info"), true},
	} {
		name, w := "go/"+call.peers.name, goBench(call.benchmark)
		rows = append(rows, row{name: name, ours: w.figure("ns/op"), peers: call.peers})
		if !call.allocates {
			rows = append(rows, row{name: name + "/allocations", ours: w.figure("allocs/op"), unit: allocations})
		}
	}
	for _, what := range []string{"keys", "windows"} {
		get := func(count string) figure { return goBench("GetAttr/" + what + "=" + count + mode).figure("ns/op") }
		rows = append(rows, row{name: "go/win_get_attr/10000_" + what + "_over_1", ours: get("10000"), over: get("1"), unit: times})
	}
	return append(rows, row{name: "go/job/ranks=8", ours: goBench("Job" + mode).figure("ns/op")})
}

func scaleRows() []row {
	ring := func(ranks int, name string) figure {
		return workload{kind: goProgram, sources: "../examples/ring", ranks: ranks}.figure(name)
	}
	return []row{
		{name: "ring/ranks=100000/time", ours: ring(100_000, wholeCommand)},
		{name: "ring/ranks=100000/memory_a_rank", ours: ring(100_000, peakResident), each: 100_000, unit: bytes},
		{name: "ring/ranks=100000/time_over_10000", ours: ring(100_000, wholeCommand), over: ring(10_000, wholeCommand), unit: times},
		{name: "ring/ranks=100000/memory_over_10000", ours: ring(100_000, peakResident), over: ring(10_000, peakResident), unit: times},
		{name: "halo/ranks=1024/memory_a_rank", ours: haloMemory(1024, 20, ""), unit: bytes},
		{name: "waiting/ranks=8/cpu", ours: program("waiting.c", 8, "").figure("percent_of_a_core"), unit: percent},
	}
}

func checkingRows() []row {
	const schedules = 40
	plain := halo(8, 500)
	slowdown := func(name, flags, figure string) row {
		return row{name: name, ours: plain.with(flags).figure(figure), over: plain.figure(figure), unit: times}
	}
	explored := halo(4, 2).with(fmt.Sprint("-explore ", schedules))
	oneIn120 := program("orders.c", 6, "").with("-explore all")
	oneIn120.finds = true
	return []row{
		{name: "explore/go/schedules", ours: goBench("Explore").figure("ns/op"), unit: perSecond},
		{name: "explore/c/schedules", ours: explored.figure(wholeCommand), each: schedules, unit: perSecond},
		{name: "explore/all/go/schedules", ours: goBench("ExploreAll").figure("ns/op"), each: 120, unit: perSecond},
		{name: "explore/all/c/time_to_bug", ours: oneIn120.figure(wholeCommand)},
		slowdown("race/step_over_plain", "-race", "halo_step"),
		slowdown("race/command_over_plain", "-race", wholeCommand),
		{name: "race/memory_at_10_times_the_steps", ours: haloMemory(8, 2000, "-race"), over: haloMemory(8, 200, "-race"), unit: times},
		slowdown("trace/step_over_plain", "-trace trace.json", "halo_step"),
		slowdown("trace/command_over_plain", "-trace trace.json", wholeCommand),
	}
}

func hipRows() []row {
	kernels := workload{kind: hip, sources: "gpu/kernels.hip", ranks: 8}
	loop := kernels.figure("plain loop")
	var rows []row
	for _, block := range []int{64, 256, 1024} {
		rows = append(rows,
			row{name: fmt.Sprint("hip/thread/block=", block), ours: kernels.figure(fmt.Sprint("no barrier, blocks of ", block)), bare: loop},
			row{name: fmt.Sprint("hip/barrier/block=", block), ours: kernels.figure(fmt.Sprint("16 barriers, blocks of ", block)), bare: loop})
	}
	return append(rows, row{name: "hip/memory", ours: kernels.figure("8 PEs, 64 resident blocks of 1024"), unit: bytes})
}
