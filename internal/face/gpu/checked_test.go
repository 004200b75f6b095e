package gpu_test

import (
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

const race, misuse = "simrun: race: ", "simrun: misuse: "

func TestMistakesOfThreadsAndStreams(t *testing.T) {
	const threads = race + "two threads of kernel "
	expectFindings(t, "testdata/checked.cu", []string{"-race"}, map[string][]string{
		"barrier":        {threads + "rotate read and write the same bytes of the shared memory ring", "PE 0 block (0,0,0) thread (1,0,0)", "bytes 4..7 of ring", "neighbour"},
		"second-barrier": {threads + "rotate"},
		"syncwarp":       {threads + "fold_warp", "__syncwarp"},
		"lockstep":       {threads + "fold_in_lockstep", "do not keep step"},
		"update":         {threads + "count", "bytes 0..3 of total"},
		"scope":          {threads + "count write", "the form without _block"},
		"fence":          {threads + "add_up", "Call __threadfence after the store"},
		"narrow-fence":   {threads + "add_up", "Call __threadfence after the store"},
		"volatile-fence": {threads + "add_up", "volatile load"},
		"early-flag":     {threads + "pass_along"},
		"lock":           {threads + "locked", "Call __threadfence"},
		"flags":          {threads + "raise_flags write"},
		"grid":           {threads + "in_two_phases"},
		"early-tally":    {threads + "read_tally", "Put __syncthreads between them"},
		"rows":           {threads + "store_row write"},
		"typed-scope":    {threads + "tick", "its scope"},

		"unset":             {misuse + "kernel scale reads the device memory at cells, which nobody has set", "cudaMemset"},
		"copied-unset":      {misuse + "kernel scale reads"},
		"shared-unset":      {misuse + "kernel histogram reads the shared memory", "thread (7,0,0)"},
		"dynamic":           {misuse + "kernel histogram reaches 4 bytes past the shared memory bins, of 28 bytes"},
		"shared-past":       {misuse + "kernel store_at reaches 2 bytes past the shared memory small, of 6 bytes"},
		"past":              {misuse + "kernel store_at reaches 1 byte past an allocation of 13 bytes", "bytes 13..13 of bytes"},
		"before":            {misuse + "kernel store_at reaches 1 byte before an allocation of 13 bytes"},
		"far":               {misuse + "kernel store_at reaches 4988 bytes past"},
		"freed":             {misuse + "kernel store_at uses the device memory at bytes, which has been freed", "cudaFree freed it"},
		"host":              {misuse + "kernel store_at uses the host's memory, through its argument bytes"},
		"stack":             {misuse + "kernel store_at uses the host's memory"},
		"moved-unset":       {misuse + "kernel scale reads"},
		"null":              {misuse + "kernel scale uses a null pointer"},
		"by-value":          {misuse + "kernel add_points reaches", "past an allocation of 72 bytes"},
		"host-variable":     {misuse + "kernel store_at uses the host's memory, through its argument bytes"},
		"variable-past":     {misuse + "kernel store_at reaches 1 byte past the variable tables::first, of 13 bytes"},
		"set-variable-past": {misuse + "kernel store_at reaches 28 bytes past the variable tables::second"},
		"own-heap":          {misuse + "kernel use_own_heap reaches 4 bytes past an allocation of 16 bytes"},

		"fill":         {race, "cudaMemset writes", "kernel produce"},
		"event":        {race, "kernel produce", "kernel consume", "cudaStreamWaitEvent"},
		"copy":         {race, "cudaMemcpyAsync reads"},
		"async":        {race, "the host", "cudaMemcpyAsync writes"},
		"host-reads":   {race, "the host", "kernel produce"},
		"host-writes":  {race, "the host", "kernel consume"},
		"mpi":          {race, "MPI_Send reads", "kernel produce"},
		"irecv":        {race, "MPI_Irecv writes", "stream", "kernel consume", "PE 0 block (0,0,0) thread (0,0,0)"},
		"symbol":       {race, "kernel use_limits", "the variable limits"},
		"free":         {"kernel produce", "cudaFreeAsync"},
		"system-fence": {race, "__threadfence_system"},
	})
}

// The copy is used, since a file beside simrun's headers counts as installed.
func TestALibrarysKernelIsNamedByItsCall(t *testing.T) {
	expectFindings(t, asHIP(t, "checked"), []string{"-race"}, map[string][]string{"library": {race, "kernel produce", "DeviceReduce::Sum"}})
}

func TestMistakesOfWavesBetweenPEs(t *testing.T) {
	expectFindings(t, "testdata/waves_and_pes.cu", []string{"-pes", "2", "-race"}, map[string][]string{
		"pack":      {race, "nvshmem_int_put_nbi reads"},
		"gather":    {race + "two ranks read and write", "block (0,0,0) thread (0,0,0)"},
		"fence":     {race + "two ranks read and write"},
		"spread":    {race + "two ranks read and write", "load of bytes"}, // whose thread depends on which PE is ahead
		"direct":    {race + "two ranks read and write", "store of bytes"},
		"uncleared": {misuse + "kernel exchange reads the symmetric memory at arrived, which nobody has set"},
	})
}

func TestIdiomsStayClean(t *testing.T) {
	testkit.Need(t, "g++")
	for name, args := range map[string][]string{
		"CUDA": {"testdata/checked.cu"},
		"HIP":  {asHIP(t, "checked"), "lockstep"},
		"PEs":  {"-pes", "3", "testdata/waves_and_pes.cu"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, flags := range [][]string{{"-race"}, {"-race", "-explore", "8"}} {
				if result := testkit.Run(t, append(flags, args...)...); !result.OK() || strings.Contains(result.Stderr, "warning") {
					t.Error(result)
				}
			}
		})
	}
}

func TestSeedsOrderStreamsBlocksAndWaves(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	var firsts [3]map[byte]bool // the stream, block and wave of whatever ran first
	for seed := range 9 {
		flags := []string{"-seed", string(rune('1' + seed)), "testdata/orders.hip"}
		first, again := testkit.MustRun(t, flags...), testkit.MustRun(t, flags...)
		if len(strings.Fields(first.Stdout)) != 18 || first.Stdout != again.Stdout {
			t.Fatalf("a seed does not repeat:\n%v\n%v", first, again)
		}
		for i := range firsts {
			if firsts[i] == nil {
				firsts[i] = map[byte]bool{}
			}
			firsts[i][first.Stdout[i]] = true
		}
	}
	if len(firsts[0]) < 2 || len(firsts[1]) < 2 || len(firsts[2]) < 2 {
		t.Errorf("the seeds start with %v", firsts)
	}
}
