// Package enginetest runs the engine's own operations as ranks, with no face between them and the test.
package enginetest

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

// Plain is the seed that stands for a run without one.
const Plain = 0

// Seed draws a schedule. One in three is Plain.
func Seed(t *rapid.T) uint64 {
	return rapid.OneOf(rapid.Just[uint64](Plain), rapid.Uint64Range(1, 50), rapid.Uint64Min(1)).Draw(t, "seed")
}

// Run runs body as each rank of a job, all within one call. The job must end well and give no warning.
// A rank fails the test by a panic, as Check and Equal do.
func Run(t interface{ Fatal(...any) }, ranks int, seed uint64, body func(r *goface.Rank, world *comm.Comm)) {
	var warnings strings.Builder
	settings := goface.Settings{Config: job.Config{Size: ranks, Seeded: seed != Plain, Seed: seed}, Timeout: time.Minute, Stderr: &warnings}
	failure := goface.AsGoroutines(&settings, func(world *goface.Comm) {
		r := world.Rank()
		defer r.Call("test").Leave()
		body(r, world.Engine())
	})
	if failure != nil {
		t.Fatal(failure)
	}
	if !(testkit.Result{Stderr: warnings.String()}).Clean() {
		t.Fatal(warnings.String())
	}
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Equal panics unless got is want.
func Equal[T any](what string, got, want T) {
	if !reflect.DeepEqual(got, want) {
		panic(fmt.Sprintf("%s: got %v, want %v", what, got, want))
	}
}

// Barrier returns when all ranks have come, and the caller has taken in what they sent before.
func Barrier(c *comm.Comm) {
	Check(c.Do(comm.Collective{Kind: comm.Barrier}))
	c.Endpoint().Rank.Advance()
}

// Words describes a slice to the engine.
func Words(data []int64) datatype.Buffer { return datatype.Slice(data, datatype.Int64) }
