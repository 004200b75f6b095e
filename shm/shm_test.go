package shm

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func create(t *testing.T) *Segment {
	t.Helper()
	s, err := Create(1, 64)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func reopen(t *testing.T, s *Segment, layout uint64) (*Segment, error) {
	t.Helper()
	fd, err := syscall.Dup(int(s.File().Fd()))
	if err != nil {
		t.Fatal(err)
	}
	return Open(os.NewFile(uintptr(fd), "copy"), layout)
}

func TestAllocationsAreZeroedApartAndShared(t *testing.T) {
	s := create(t)
	other, err := reopen(t, s, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = other.Close() }()
	rapid.Check(t, func(t *rapid.T) {
		type block struct {
			at   Offset
			size int
			mark byte
		}
		var live []block
		free := func(i int) {
			b := live[i]
			if bytes.Count(Slice[byte](other, b.at, b.size), []byte{b.mark}) != b.size {
				t.Fatalf("%+v was overwritten", b)
			}
			other.Free(b.at, b.size)
			live = append(live[:i], live[i+1:]...)
		}
		for step := range 20 {
			if len(live) > 0 && rapid.Bool().Draw(t, "free") {
				free(rapid.IntRange(0, len(live)-1).Draw(t, "which"))
				continue
			}
			size := rapid.IntRange(1, 1<<rapid.IntRange(0, 18).Draw(t, "bits")).Draw(t, "size")
			at, err := s.Alloc(size)
			data := Slice[byte](s, at, size)
			if err != nil || at%64 != 0 || size >= pageSize && at%pageSize != 0 || bytes.Count(data, []byte{0}) != size {
				t.Fatalf("%d bytes at %#x are misaligned or not zero (error: %v)", size, at, err)
			}
			if found, ok := s.Find(unsafe.Pointer(&data[size-1]), 1); !ok || found != at+Offset(size-1) {
				t.Fatalf("the last byte of %#x is found at %#x", at, found)
			}
			copy(data, bytes.Repeat([]byte{byte(step + 1)}, size))
			live = append(live, block{at, size, byte(step + 1)})
		}
		for len(live) > 0 {
			free(0)
		}
	})
}

func TestMemoryIsSparseAndGoesBack(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes memory back")
	}
	s := create(t)
	used := func() int64 {
		info, _ := s.File().Stat()
		return info.Sys().(*syscall.Stat_t).Blocks * 512
	}
	const size, touched = 8 << 30, 32 << 20
	at, err := s.Alloc(size)
	if err != nil || used() > touched/4 {
		t.Fatalf("an untouched allocation uses %d bytes (error: %v)", used(), err)
	}
	copy(Slice[byte](s, at+size-touched, touched), bytes.Repeat([]byte{1}, touched))
	before := used()
	if s.Free(at, size); before < touched || used() > touched/4 {
		t.Errorf("%d bytes were used before the free, and %d after", before, used())
	}
	if _, err := s.Alloc(1 << 62); err == nil {
		t.Error("an impossible size was allocated")
	}
}

func TestKeptBlocksAreOfTheLatestSize(t *testing.T) {
	s := create(t)
	for _, size := range []int{4 << 20, 1 << 20} {
		blocks := make([]Offset, maxKept/size)
		for i := range blocks {
			blocks[i], _ = s.Alloc(size)
			*At[byte](s, blocks[i]+pageSize) = 1
		}
		for _, at := range blocks {
			s.Free(at, size)
		}
		for _, at := range blocks {
			if *At[byte](s, at+pageSize) == 0 {
				t.Fatalf("a block of %d bytes went back to the system", size)
			}
		}
	}
	if kept := s.header.heap.kept.Load(); kept != maxKept {
		t.Errorf("%d bytes are kept", kept)
	}
}

func TestAnotherBuildIsRefused(t *testing.T) {
	if _, err := reopen(t, create(t), 2); err == nil || !strings.Contains(err.Error(), "different builds") {
		t.Errorf("got %v", err)
	}
}

func TestMutexInASegmentOrdersGoroutines(t *testing.T) {
	s := create(t)
	mutex, count := At[Mutex](s, s.Root()), 0
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 1000 {
				mutex.Lock()
				count++
				mutex.Unlock()
			}
		})
	}
	if all.Wait(); count != 8000 {
		t.Errorf("counted %d", count)
	}
}

func TestDoorWithAndWithoutTheKernel(t *testing.T) {
	s, err := Create(1, 64) // never closed, since its door stays open
	if err != nil {
		t.Fatal(err)
	}
	door := At[Door](s, s.Root())
	const size, run = 1 << 20, 200
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err = errors.Join(err, s.OpenDoor(door, os.Getpid())); err != nil {
		t.Fatal(err)
	}
	base := uintptr(unsafe.Pointer(&memory[0]))
	// More spans than one system call takes, and one that is larger than the staging area.
	spans := func() (list []Span) {
		for i := range maxSpans + 100 {
			list = append(list, Span{base + uintptr(2*run*i), run})
		}
		return append(list, Span{base + size/2, size / 2})
	}
	defer directRefused.Store(false)
	for mark, refused := range []bool{false, true} {
		directRefused.Store(refused)
		sent := bytes.Repeat([]byte{byte(mark + 1), 7}, ((maxSpans+100)*run+size/2)/2)
		back := make([]byte, len(sent))
		if err := errors.Join(s.Write(door, sent, spans()), s.Read(door, back, spans())); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(sent, back) || memory[2*run] != byte(mark+1) || memory[run] != 0 || memory[size-1] != 7 {
			t.Errorf("with direct access refused (%v), the bytes are wrong", refused)
		}
		if err := s.Read(door, back[:8], []Span{{Address: 1 << 13, Size: 8}}); !errors.Is(err, ErrNotMapped) {
			t.Errorf("with direct access refused (%v), a wild address gives %v", refused, err)
		}
	}
}

func TestAResetSegmentIsAsNew(t *testing.T) {
	const rootSize, size = 100, 200 << 10
	s, err := Create(1, rootSize)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	first, _ := s.Alloc(size)
	Slice[byte](s, first, size)[size-1], *At[byte](s, s.Root()) = 1, 1
	if !s.Reset(rootSize) {
		t.Skip("this system cannot tell which pages were touched")
	}
	if again, _ := s.Alloc(size); again != first || Slice[byte](s, again, size)[size-1] != 0 || *At[byte](s, s.Root()) != 0 {
		t.Errorf("the first block is at %d, and was at %d, or something was not zeroed", again, first)
	}
}
