package trace

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"os"
	"strconv"
	"sync"
	"syscall"
	"weak"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

const minBlock = 64 // what the smallest allocation in a segment takes

// A store is a rank's process's end of the recording.
type store struct {
	segment *shm.Segment
	header  *header

	mutex sync.Mutex
	texts map[string]text
	runs  map[weak.Pointer[job.Job]]int32
}

var (
	opening   sync.Once
	inherited *store
)

// storeOf is nil for a job that is not recorded.
func storeOf(j *job.Job) *store {
	fd, err := strconv.Atoi(j.Config.Settings[fileSetting])
	if err != nil {
		return nil
	}
	opening.Do(func() {
		segment, err := shm.Open(os.NewFile(uintptr(fd), "recording"), layout)
		if err != nil {
			if j.FirstTime(fileSetting) {
				_, _ = fmt.Fprintln(j.Stderr, "simrun: warning: the run cannot be recorded:", err)
			}
			return
		}
		syscall.CloseOnExec(fd)
		inherited = newStore(segment)
	})
	return inherited
}

func newStore(segment *shm.Segment) *store {
	return &store{
		segment: segment, header: shm.At[header](segment, segment.Root()),
		texts: map[string]text{"": 0}, runs: map[weak.Pointer[job.Job]]int32{},
	}
}

func (s *store) keepNote(f *finding.Finding) {
	data, _ := json.Marshal(f) // strings and integers only
	add(s, &s.header.notes, noteRecord{s.intern(string(data)), now()})
	s.header.noteCount.Add(1)
}

// run tells apart the jobs of a Go program that runs several in one process.
func (s *store) run(j *job.Job) int32 {
	if j.Config.Processes {
		return 1
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := weak.Make(j)
	if s.runs[key] == 0 {
		s.runs[key] = int32(s.header.lastRun.Add(1))
	}
	return s.runs[key]
}

func (s *store) full() bool { return s.header.tableBytes.Load() > MaxTableBytes }

// alloc gives 0 once the tables are full.
func (s *store) alloc(size int) shm.Offset {
	if s.header.tableBytes.Add(1<<bits.Len(uint(max(size, minBlock)-1))) > MaxTableBytes {
		return 0
	}
	at, err := s.segment.Alloc(size)
	if err != nil {
		s.header.tableBytes.Add(MaxTableBytes)
	}
	return at
}

// add puts a value on a list, and gives its place. Once the tables are full, that is a place that nobody reads.
func add[T any](s *store, l *list, value T) *T {
	at := s.alloc(shm.SizeOf[node[T]](1))
	if at == 0 {
		return &value
	}
	n := shm.At[node[T]](s.segment, at)
	for n.value = value; ; {
		if n.next = shm.Offset(l.Load()); l.CompareAndSwap(int64(n.next), int64(at)) {
			return &n.value
		}
	}
}

func (s *store) intern(value string) text {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	number, known := s.texts[value]
	if known {
		return number
	}
	if at := s.alloc(len(value)); at != 0 {
		copy(shm.Slice[byte](s.segment, at, len(value)), value)
		number = text(s.header.lastText.Add(1))
		add(s, &s.header.texts, textRecord{number, len(value), at})
		s.texts[value] = number
	}
	return number
}
