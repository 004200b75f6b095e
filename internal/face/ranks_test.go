package face_test

import (
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/shm"
)

// A program calls the faces as one rank's C does.
type program struct {
	t      *testing.T
	rank   *bridge.Rank
	number int
	mpi    *api.Table
	gpu    map[string]int
}

func runPrograms(t *testing.T, size int, body func(p program)) {
	table, err := api.MPI()
	if err != nil {
		t.Fatal(err)
	}
	gpu := map[string]int{}
	for _, file := range []string{"gpu/runtime_generated.go", "gpu/symmetric_generated.go"} {
		dispatch, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`case (\d+): // (\S+)`).FindAllStringSubmatch(string(dispatch), -1) {
			gpu[match[2]], _ = strconv.Atoi(match[1]) // digits
		}
	}
	testkit.RunRanks(t, size, func(r *job.Rank, number int) { body(program{t, face.NewRank(r), number, table, gpu}) })
}

// call takes integers and pointers.
func (p program) call(family bridge.API, function int, arguments ...any) int {
	words := new(bridge.Args)
	for i, argument := range arguments {
		if v := reflect.ValueOf(argument); v.CanInt() {
			words[i] = uint64(v.Int())
		} else {
			words[i] = uint64(v.Pointer())
		}
	}
	defer runtime.KeepAlive(arguments)
	return int(p.rank.Dispatch(family, function, 0, words))
}

func (p program) tryMPI(name string, arguments ...any) int {
	return p.call(bridge.MPI, p.mpi.Function(name).Number, arguments...)
}

func (p program) callMPI(name string, arguments ...any) {
	p.t.Helper()
	p.expect("the code of MPI_"+name, p.tryMPI(name, arguments...), abi.MPI_SUCCESS)
}

// askMPI gives the int that a function returns through its last parameter.
func (p program) askMPI(name string, arguments ...any) int {
	p.t.Helper()
	var answer int32
	p.callMPI(name, append(arguments, &answer)...)
	return int(answer)
}

// callName never changes, as the GPU face expects of the name of a call.
var callName = []byte("a call\x00")

func (p program) callGPU(name string, arguments ...any) int {
	function, known := p.gpu[name]
	if !known {
		p.t.Fatalf("the GPU face has no function %s", name)
	}
	return p.call(bridge.HIP, function, append([]any{callName}, arguments...)...)
}

func (p program) expect(what string, got, want int) {
	p.t.Helper()
	if got != want {
		p.t.Errorf("rank %d: %s is %d, want %d", p.number, what, got, want)
	}
}

const world = abi.MPI_COMM_WORLD

func TestRanksOfOneProcessCommunicate(t *testing.T) {
	const size, tag = 4, 7
	runPrograms(t, size, func(p program) {
		p.callMPI("Init", 0, 0)
		p.expect("its rank", p.askMPI("Comm_rank", world), p.number)
		next, previous := (p.number+1)%size, (p.number+size-1)%size

		var request, received int
		p.callMPI("Irecv", &received, 1, abi.MPI_INT64_T, previous, tag, world, &request)
		p.callMPI("Send", new(100+p.number), 1, abi.MPI_INT64_T, next, tag, world)
		p.callMPI("Wait", &request, abi.MPI_STATUS_IGNORE)
		p.expect("the message", received, 100+previous)

		var window, base int
		p.callMPI("Win_allocate", 8, 8, abi.MPI_INFO_NULL, world, &base, &window)
		p.callMPI("Win_fence", 0, window)
		p.callMPI("Put", &received, 1, abi.MPI_INT64_T, previous, 0, 1, abi.MPI_INT64_T, window)
		p.callMPI("Win_fence", 0, window)
		p.expect("what was put", *(*int)(shm.Address(uintptr(base))), 100+p.number)
		p.callMPI("Win_free", &window)
		p.callMPI("Finalize")
	})
}

func TestRanksOfOneProcessHaveTheirOwnHandles(t *testing.T) {
	const size = 3
	var first, last [size]int // of each rank's datatypes
	runPrograms(t, size, func(p program) {
		p.callMPI("Init", 0, 0)
		p.callMPI("Comm_set_errhandler", abi.MPI_COMM_SELF, abi.MPI_ERRORS_RETURN)
		types := make([]int, p.number+1)
		for i := range types {
			p.callMPI("Type_contiguous", 10+p.number, abi.MPI_BYTE, &types[i])
		}
		first[p.number], last[p.number] = types[0], types[p.number]
		p.callMPI("Type_set_name", abi.MPI_INT, []byte{'a' + byte(p.number), 0})
		class := p.askMPI("Add_error_class")
		p.callMPI("Barrier", world)

		p.expect("its first handle", types[0], first[0])
		p.expect("the size of that datatype", p.askMPI("Type_size", first[0]), 10+p.number)
		if p.number+1 < size {
			p.expect("the code for another rank's handle", p.tryMPI("Type_size", last[p.number+1], new(int32)), abi.MPI_ERR_TYPE)
		}
		name := make([]byte, abi.MPI_MAX_OBJECT_NAME)
		p.askMPI("Type_get_name", abi.MPI_INT, name)
		p.expect("the name of a predefined datatype", int(name[0]), 'a'+p.number)
		p.expect("its first error class", class, abi.MPI_ERR_LASTCODE+1)
		for i := range types {
			p.callMPI("Type_free", &types[i])
		}
		p.callMPI("Finalize")
	})
}

func TestRanksOfOneProcessStartAndEndApart(t *testing.T) {
	var started sync.WaitGroup
	started.Add(1)
	levels := []int{abi.MPI_THREAD_MULTIPLE, abi.MPI_THREAD_SINGLE}
	runPrograms(t, len(levels), func(p program) {
		if p.number == 1 {
			started.Wait()
			p.expect("the code of a tool's call", p.tryMPI("T_finalize"), abi.MPI_T_ERR_NOT_INITIALIZED)
		}
		p.expect("whether it is initialised", p.askMPI("Initialized"), 0)
		p.askMPI("Init_thread", 0, 0, levels[p.number])
		if p.number == 0 {
			p.askMPI("T_init_thread", abi.MPI_THREAD_SINGLE)
			started.Done()
		}
		p.callMPI("Barrier", world)
		p.expect("its thread level", p.askMPI("Query_thread"), levels[p.number])
		p.expect("whether it is finalized", p.askMPI("Finalized"), 0)
		p.callMPI("Finalize")
		p.expect("whether it is finalized", p.askMPI("Finalized"), 1)
	})
}

func TestRanksOfOneProcessHaveTheirOwnDevices(t *testing.T) {
	const success, invalidValue, invalidHandle = 0, 1, 400
	var stream, memory int // of rank 0
	runPrograms(t, 2, func(p program) {
		// rocSHMEM's functions take a context, an element and an operation first.
		p.callGPU("init", 0, 0, 0, world)
		p.expect("its PE", p.callGPU("my_pe"), p.number)
		if p.number == 0 {
			p.expect("the status of hipStreamCreate", p.callGPU("hipStreamCreate", &stream), success)
			p.expect("the status of hipMalloc", p.callGPU("hipMalloc", &memory, 64), success)
		}
		for _, turn := range []struct{ number, destroyed, freed int }{{1, invalidHandle, invalidValue}, {0, success, success}} {
			p.callMPI("Barrier", world) // rocSHMEM has started this rank's MPI
			if p.number == turn.number {
				p.expect("the status of hipStreamDestroy", p.callGPU("hipStreamDestroy", stream), turn.destroyed)
				p.expect("the status of hipFree", p.callGPU("hipFree", memory), turn.freed)
			}
		}
		p.callGPU("finalize")
		p.expect("whether MPI is finalized", p.askMPI("Finalized"), 1)
	})
}
