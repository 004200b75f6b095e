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
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
)

// The limits of every device.
const ( //c:runner
	MemoryBytes        int64 = 16 << 30
	MaxThreadsPerBlock       = 1024
	MaxSharedBytes           = 64 << 10 // = SIMRUN_HIP_SHARED_BYTES
	// MaxGridThreads bounds blocks times threads along each axis.
	MaxGridThreads = 1<<32 - 1
	// CUDA has these in its place. The first bounds both y and z.
	MaxCUDAGridHeight = 1<<16 - 1
	MaxCUDABlockDepth = 64
)

// The names of the settings, which are also those of the launcher's flags.
const (
	WaveSizeSetting       = "wave-size"
	ResidentBlocksSetting = "resident-blocks"
	CountSetting          = "gpus"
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

// Settings are what the user chooses about a device.
type Settings struct {
	WaveSize       int
	ResidentBlocks int // 0 for no cap
	Count          int // of the ordinals; 0 for as many as the node has ranks
}

// A Device is one rank's GPU. It answers to an ordinal for each GPU of the rank's node. Each ordinal has streams
// of its own, and all share the memory and the resident blocks.
type Device struct {
	Settings
	// Null is the null stream of ordinal 0.
	Null *Stream
	// Tracked and Forgotten follow the allocations.
	Tracked, Forgotten job.Event[Allocation]

	nulls       map[int]*Stream
	rank        *job.Rank
	streams     int
	spawn       func(func())
	busy        []*Stream
	starting    *Stream // whose work has just been called
	resident    int
	allocations ordered.Tree[Allocation]
	used        int64
}

// New gives a rank its device. spawn starts a goroutine that acts for the rank in its turn, and counts it as an actor.
func New(r *job.Rank, spawn func(func())) (*Device, error) {
	d := &Device{rank: r, spawn: spawn, nulls: map[int]*Stream{}}
	var err error
	if d.Settings, err = ParseSettings(r.Job.Config.Settings); err != nil {
		return nil, err
	}
	if d.Count == 0 {
		for rank := range r.World.Size() {
			if r.Job.Node(r.World.ID(rank)) == r.Job.Node(r.ID) {
				d.Count++
			}
		}
	}
	d.Null = d.NullOf(0)
	r.AllowThreads()
	r.AddAdvancer(d)
	return d, nil
}

// ParseSettings reads the device's settings, and refuses a value that makes no sense.
func ParseSettings(settings map[string]string) (s Settings, err error) {
	s.WaveSize = defaultWaveSize
	if text, set := settings[WaveSizeSetting]; set {
		if s.WaveSize, _ = strconv.Atoi(text); s.WaveSize != 32 && s.WaveSize != 64 {
			return s, fmt.Errorf("a wave has 32 or 64 lanes, not %s", text)
		}
	}
	if text, set := settings[ResidentBlocksSetting]; set {
		if s.ResidentBlocks, err = strconv.Atoi(text); err != nil || s.ResidentBlocks < 1 {
			return s, fmt.Errorf("the number of resident blocks must be 1 or more, not %s", text)
		}
	}
	if text, set := settings[CountSetting]; set {
		if s.Count, err = strconv.Atoi(text); err != nil || s.Count < 1 || s.Count > math.MaxInt32 {
			return s, fmt.Errorf("the number of GPUs must be 1 or more, not %s", text)
		}
	}
	return s, nil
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
	CUDA        bool // the limits are NVIDIA's
}

// fitsAxis reports whether a grid and a block are within the limits along the axis with this number.
func (s Shape) fitsAxis(axis, grid, block int) bool {
	switch {
	case grid < 1 || block < 1 || block > MaxThreadsPerBlock || grid > math.MaxInt32:
		return false
	case s.CUDA:
		return (axis == 0 || grid <= MaxCUDAGridHeight) && (axis < 2 || block <= MaxCUDABlockDepth)
	}
	return grid <= MaxGridThreads/block
}

// Check refuses a shape that is past the device's limits.
func (d *Device) Check(s Shape) error {
	blocks := 1.0
	for i, axis := range [][2]int{{s.Grid.X, s.Block.X}, {s.Grid.Y, s.Block.Y}, {s.Grid.Z, s.Block.Z}} {
		grid, block := axis[0], axis[1]
		if !s.fitsAxis(i, grid, block) {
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
