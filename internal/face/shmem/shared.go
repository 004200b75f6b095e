package shmem

import (
	"debug/elf"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

const hotContexts = 256

// shared is the C face's own struct of that name, which says what each field is for.
type shared struct {
	programHeaders     *elf.Prog64
	programHeaderCount int
	bias               uintptr

	globals            uintptr
	globalsSize        uintptr
	file, filePosition int64

	pes, me        int
	watchers       uintptr
	watchersStride int
	pace           uintptr
	world          comm.BarrierSlot
	objects        symmetric.Directory
	contexts       [hotContexts]int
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

// publish gives the hot paths what they need.
func (s *shared) publish(st *State) {
	r := st.self.Rank
	st.self.Publish(&s.objects)
	first, stride := r.World.Watchers()
	s.me, s.watchers, s.watchersStride = st.self.Me(), uintptr(unsafe.Pointer(first)), stride
	s.pace, s.world = uintptr(unsafe.Pointer(r.Pace())), st.self.World.BarrierSlot()
}

// enable turns the hot paths on, unless Go has to see every operation.
func (s *shared) enable(st *State) {
	if !st.self.Rank.Watched() {
		s.pes = st.self.Size()
	}
}

func (s *shared) disable() { s.pes = 0 }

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
