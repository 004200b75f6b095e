//go:build !linux

package shm

import (
	"errors"
	"math"
	"os"
	"runtime"
	"time"
)

func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "simrun")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func threadID() int { return 0 }

func largestFile() uint64 { return math.MaxUint64 }

func punchHole(*os.File, int64, int64) error { return errors.ErrUnsupported }

func dataExtents(*os.File, int64) ([]extent, bool) { return nil, false }

func isHole(*os.File, int64) bool { return false }

// Yield offers the core to another goroutine.
func Yield() { runtime.Gosched() }

// Sleep waits while the counter equals seen, for at most limit unless that is zero. It may return early.
func (f *Futex) Sleep(seen uint32, _ time.Duration) {
	if f.Load() == seen {
		time.Sleep(time.Millisecond)
	}
}

// Wake ends every Sleep.
func (f *Futex) Wake() {}

func allowAccess(int) {}

func findPIDNamespace() pidNamespace { return pidNamespace{} }

func copyDirect(int, []byte, []Span, bool) (int, error) { return 0, errors.ErrUnsupported }

// Capacity is the most memory that one allocation could have.
func Capacity() int { return 1 << positionBits }
