package shmem

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

const vendorName = "simrun"

const ( //c:shmem_h
	majorVersion   = 1 // = SHMEM_MAJOR_VERSION
	minorVersion   = 5 // = SHMEM_MINOR_VERSION
	threadSingle   = 0 // = SHMEM_THREAD_SINGLE
	threadMultiple = 3 // = SHMEM_THREAD_MULTIPLE
)

func (c call) initialize() (int, error) {
	if c.requested < threadSingle || c.requested > threadMultiple {
		return 0, c.misuse("asks for the thread level %d, which is none of the four", c.requested)
	}
	if c.threadLevel = max(c.threadLevel, c.requested); c.threadLevel == threadMultiple {
		c.native.Join().AllowAnyThread()
	}
	if c.provided != nil {
		*(*int32)(c.provided) = int32(c.threadLevel)
	}
	if c.initializations++; c.initializations > 1 {
		return succeeded, nil
	}
	c.native.Begin()
	if c.self == nil {
		if err := c.startPE(c.shared); err != nil {
			return 0, err
		}
		c.shared.publish(c.State)
	}
	c.running.Store(true)
	c.self.Rank.ResetPermits()
	return succeeded, nil
}

func (st *State) startPE(s *shared) error {
	limit, err := symmetric.HeapLimit(st.native.Join().Job, "SHMEM_SYMMETRIC_SIZE", "SMA_SYMMETRIC_SIZE")
	if err != nil {
		return err
	}
	if st.self, err = symmetric.Start(st.native.Endpoint().World(), limit); err != nil {
		return err
	}
	if st.self.Me() == 0 {
		announce(limit)
	}
	st.teams.add(st.self.World)
	st.teams.add(st.self.Shared)
	s.addContext(st, st.self.Default)
	st.self.Rank.On.Sharing.Listen(st.self.ListShared)
	return s.shareGlobals(st)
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

func (c call) startPEs() (int, error) {
	if c.running.Load() {
		return 0, nil
	}
	return c.initialize()
}

// finalize is marked nonblocking when it comes from the exit of a program, which may have finalized already.
func (c call) finalize() (int, error) {
	switch atExit := c.nonblocking != 0; {
	case !c.running.Load() && atExit:
		return 0, nil
	case !c.running.Load():
		return 0, c.notRunning(c.native.Join())
	case atExit:
		c.initializations = 1
	}
	err := c.self.Finalize()
	if c.initializations--; c.initializations == 0 {
		c.running.Store(false)
		c.native.End()
	}
	return 0, err
}

func (c call) globalExit() (int, error) {
	c.self.Exit(c.exitStatus)
	return 0, nil
}

func (c call) queryThread() (int, error) {
	*(*int32)(c.provided) = int32(c.threadLevel)
	return 0, nil
}

func (c call) myPE() (int, error) { return c.self.Me(), nil }

func (c call) countPEs() (int, error) { return c.self.Size(), nil }

func (c call) peAccessible() (int, error) { return truth(c.pe >= 0 && c.pe < c.self.Size()), nil }

func (c call) version() (int, error) {
	*(*int32)(c.major), *(*int32)(c.minor) = majorVersion, minorVersion
	return 0, nil
}

func (c call) vendor() (int, error) {
	copy(unsafe.Slice((*byte)(c.name), len(vendorName)+1), vendorName+"\x00")
	return 0, nil
}

// profileControl has a meaning only in a profiling library, as the standard says.
func (c call) profileControl() (int, error) { return 0, nil }
