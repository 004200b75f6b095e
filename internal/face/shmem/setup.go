package shmem

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

// As in shmem.h.
const (
	majorVersion, minorVersion   = 1, 5
	vendorName                   = "simrun"
	threadSingle, threadMultiple = 0, 3
)

var (
	threadLevel int
	// initializations lets a library inside a program initialize and finalize too, as OpenSHMEM 1.6 does.
	initializations int
)

func (c *call) initialize() (int, error) {
	if c.requested < threadSingle || c.requested > threadMultiple {
		return 0, misuse("asks for the thread level %d, which is none of the four", c.requested)
	}
	if threadLevel = max(threadLevel, c.requested); threadLevel == threadMultiple {
		bridge.Rank().AllowAnyThread()
	}
	if c.provided != nil {
		*(*int32)(c.provided) = int32(threadLevel)
	}
	if initializations++; initializations > 1 {
		return succeeded, nil
	}
	bridge.Begin()
	if self == nil {
		if err := start(c.shared); err != nil {
			return 0, err
		}
	}
	c.shared.enable()
	running.Store(true)
	return succeeded, nil
}

func start(s *shared) error {
	limit, err := symmetric.HeapLimit(bridge.Rank().Job, "SHMEM_SYMMETRIC_SIZE", "SMA_SYMMETRIC_SIZE")
	if err != nil {
		return err
	}
	if self, err = symmetric.Start(bridge.Endpoint().World(), limit); err != nil {
		return err
	}
	if self.Me() == 0 {
		announce(limit)
	}
	teams.add(self.World)
	teams.add(self.Shared)
	s.addContext(self.Default)
	if err := s.shareGlobals(); err != nil {
		return err
	}
	s.publish()
	return nil
}

// announce prints what the standard's environment variables ask for.
func announce(heapLimit int) {
	isSet := func(name string) bool {
		_, set := os.LookupEnv("SHMEM_" + name)
		_, oldSet := os.LookupEnv("SMA_" + name)
		return set || oldSet
	}
	if isSet("VERSION") || isSet("INFO") {
		fmt.Fprintf(os.Stderr, "%s: OpenSHMEM %d.%d\n", vendorName, majorVersion, minorVersion)
	}
	if isSet("INFO") {
		fmt.Fprintf(os.Stderr, "  SHMEM_SYMMETRIC_SIZE  the most that each PE may allocate, now %d bytes\n"+
			"  SHMEM_VERSION         print the version\n  SHMEM_INFO            print this text\n", heapLimit)
	}
}

func (c *call) startPEs() (int, error) {
	if running.Load() {
		return 0, nil
	}
	return c.initialize()
}

// finalize is marked nonblocking when it comes from the exit of a program, which may have finalized already.
func (c *call) finalize() (int, error) {
	switch atExit := c.nonblocking != 0; {
	case !running.Load() && atExit:
		return 0, nil
	case !running.Load():
		return 0, notRunning(bridge.Rank())
	case atExit:
		initializations = 1
	}
	err := self.Finalize()
	if initializations--; initializations == 0 {
		running.Store(false)
		c.shared.disable()
		bridge.End()
	}
	return 0, err
}

func (c *call) globalExit() (int, error) {
	self.Exit(c.exitStatus)
	return 0, nil
}

func (c *call) queryThread() (int, error) {
	*(*int32)(c.provided) = int32(threadLevel)
	return 0, nil
}

func (c *call) myPE() (int, error) { return self.Me(), nil }

func (c *call) countPEs() (int, error) { return self.Size(), nil }

func (c *call) peAccessible() (int, error) { return truth(c.pe >= 0 && c.pe < self.Size()), nil }

func (c *call) version() (int, error) {
	*(*int32)(c.major), *(*int32)(c.minor) = majorVersion, minorVersion
	return 0, nil
}

func (c *call) vendor() (int, error) {
	copy(unsafe.Slice((*byte)(c.name), len(vendorName)+1), vendorName+"\x00")
	return 0, nil
}

// profileControl has a meaning only in a profiling library, as the standard says.
func (c *call) profileControl() (int, error) { return 0, nil }
