package shmem

import (
	"debug/elf"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

const hotContexts = 256 //c:shmem

// shared is all that the C face keeps for a rank. It is C's memory.
type shared struct { //c:shmem
	// Set by C: the executable, and the process that called start_pes.
	programHeaders     *elf.Prog64 `c:"const void *"`
	programHeaderCount int
	bias               uintptr
	Starter            int

	// The variables that have moved into a file.
	globals            uintptr `c:"char *"`
	globalsSize        uintptr
	file, filePosition int64

	// For the hot paths, which are off while pes is 0.
	pes, me        int     `c:"uint64_t"`
	watchers       uintptr `c:"const char *"` // a word for each PE, which is not 0 while it sleeps on its memory
	watchersStride int
	pace           uintptr `c:"struct pace *"`
	world          comm.BarrierSlot
	objects        symmetric.Directory
	contexts       [hotContexts]int // a handle that numbers PEs as the world does, at its own low bits
}

func (s *shared) shareGlobals(st *State) error {
	program := newExecutable(unsafe.Slice(s.programHeaders, s.programHeaderCount), s.bias)
	defer program.close()
	image := program.image()
	at, err := st.self.ShareGlobals(image)
	if segment := st.self.Rank.Job.Segment; err == nil && image.Writable.End > image.Writable.Start {
		s.file, s.filePosition = int64(segment.File().Fd()), segment.FilePosition(at)
		s.globals, s.globalsSize = image.Writable.Start, image.Writable.End-image.Writable.Start
	}
	return err
}

// publish tells C what its hot paths need. They are on while the PE runs, unless Go has to see every operation.
func (s *shared) publish(st *State) {
	pe := st.self
	pe.Publish(&s.objects)
	first, stride := pe.Rank.World.Watchers()
	s.me, s.watchers, s.watchersStride = pe.Me(), uintptr(unsafe.Pointer(first)), stride
	s.pace, s.world = uintptr(unsafe.Pointer(pe.Rank.Pace())), pe.World.BarrierSlot()
	pe.Rank.On.PermitsReset.Listen(func(struct{}) {
		if st.running.Load() && !pe.Rank.Watched() {
			s.pes = pe.Size()
		} else {
			s.pes = 0
		}
	})
}

func (s *shared) addContext(st *State, context *symmetric.Context) int {
	handle := st.contexts.add(context)
	if context.Team == st.self.World {
		s.contexts[handle%hotContexts] = handle
	}
	return handle
}

func (s *shared) removeContext(st *State, handle int) {
	delete(st.contexts.live, handle)
	if slot := &s.contexts[handle%hotContexts]; *slot == handle {
		*slot = 0
	}
}
