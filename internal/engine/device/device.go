// Package device is a rank's GPU: its memory, its streams and events, and the order in which the blocks of
// a kernel run. A face supplies the threads of a block, as fibers or as coroutines.
//
// A stream with work is one more actor of its rank, and waits through the rank's one wait function, so
// kernels take part in deadlock detection. Like everything that holds a rank, a Device is used between
// Enter and Leave.
package device

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// The limits of every device.
const ( //c:runner
	MemoryBytes        int64 = 16 << 30
	MaxThreadsPerBlock       = 1024
	MaxSharedBytes           = 64 << 10 // = SIMRUN_HIP_SHARED_BYTES
	// MaxGridThreads bounds blocks times threads along each axis.
	MaxGridThreads = 1<<32 - 1
)

// The names of the settings, which are also those of the launcher's flags.
const (
	WaveSizeSetting       = "wave-size"
	ResidentBlocksSetting = "resident-blocks"
)

const defaultWaveSize = 64

// What a request that is past the limits wraps.
var (
	ErrShape    = errors.New("the launch has an invalid shape")
	ErrShared   = errors.New("the launch asks for too much shared memory")
	ErrTooLarge = errors.New("the blocks of a cooperative launch cannot all be resident")
	ErrNoMemory = errors.New("the device is out of memory")
)

// A Call is a call in the user's program, which queued work is reported under.
type Call struct {
	Name string
	PC   uintptr
}

// A Device is one rank's GPU.
type Device struct {
	WaveSize       int
	ResidentBlocks int // 0 for no cap
	// Null is the stream that is ordered with every blocking stream.
	Null *Stream

	rank        *job.Rank
	streams     int
	spawn       func(func())
	busy        []*Stream
	everBusy    []*Stream // only if the order of work is listened to
	resident    int
	allocations []Allocation // by address
	used        int64
}

// New gives a rank its device. spawn starts a goroutine that acts for the rank, and counts it as an actor.
func New(r *job.Rank, spawn func(func())) (*Device, error) {
	d := &Device{rank: r, spawn: spawn}
	var err error
	if d.WaveSize, d.ResidentBlocks, err = ParseSettings(r.Job.Config.Settings); err != nil {
		return nil, err
	}
	d.Null = d.NewStream(true)
	r.AllowThreads()
	r.AddAdvancer(d)
	return d, nil
}

// ParseSettings reads the device's settings, and refuses a value that makes no sense.
func ParseSettings(settings map[string]string) (waveSize, residentBlocks int, err error) {
	waveSize = defaultWaveSize
	if text, set := settings[WaveSizeSetting]; set {
		if waveSize, _ = strconv.Atoi(text); waveSize != 32 && waveSize != 64 {
			return 0, 0, fmt.Errorf("a wave has 32 or 64 lanes, not %s", text)
		}
	}
	if text, set := settings[ResidentBlocksSetting]; set {
		if residentBlocks, err = strconv.Atoi(text); err != nil || residentBlocks < 1 {
			return 0, 0, fmt.Errorf("the number of resident blocks must be 1 or more, not %s", text)
		}
	}
	return waveSize, residentBlocks, nil
}

// A Dim is the size of a grid or a block, or a place in one.
type Dim struct{ X, Y, Z int }

// Count is the number of places.
func (d Dim) Count() int { return d.X * d.Y * d.Z }

// At is the place with the given number. X varies fastest.
func (d Dim) At(number int) Dim { return Dim{number % d.X, number / d.X % d.Y, number / d.X / d.Y} }

func (d Dim) String() string { return fmt.Sprintf("(%d,%d,%d)", d.X, d.Y, d.Z) }

// A Shape is what a launch asks for.
type Shape struct {
	Grid, Block Dim
	SharedBytes int
	Cooperative bool // all blocks must be resident at once
}

// Check refuses a shape that is past the device's limits.
func (d *Device) Check(s Shape) error {
	blocks := 1.0
	for _, axis := range [][2]int{{s.Grid.X, s.Block.X}, {s.Grid.Y, s.Block.Y}, {s.Grid.Z, s.Block.Z}} {
		grid, block := axis[0], axis[1]
		if grid < 1 || block < 1 || block > MaxThreadsPerBlock || grid > min(math.MaxInt32, MaxGridThreads/block) {
			return fmt.Errorf("%w: a grid of %v blocks of %v threads is empty or too large", ErrShape, s.Grid, s.Block)
		}
		blocks *= float64(grid)
	}
	switch {
	case blocks >= math.MaxInt64:
		return fmt.Errorf("%w: a grid of %v blocks is too large", ErrShape, s.Grid)
	case s.Block.Count() > MaxThreadsPerBlock:
		return fmt.Errorf("%w: a block has at most %d threads, not %v", ErrShape, MaxThreadsPerBlock, s.Block)
	case s.SharedBytes < 0 || s.SharedBytes > MaxSharedBytes:
		return fmt.Errorf("%w: a block has %d bytes, not %d", ErrShared, MaxSharedBytes, s.SharedBytes)
	case s.Cooperative && d.ResidentBlocks > 0 && s.Grid.Count() > d.ResidentBlocks:
		return ErrTooLarge
	}
	return nil
}
