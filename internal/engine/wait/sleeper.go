package wait

import (
	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/shm"
)

// A Record is what others can see of a rank's waiting.
type Record struct {
	Event    Event
	Sleeping shm.Word // waits that may be asleep
	Watching shm.Word // those among them that are on plain memory
	Actors   shm.Word // threads and streams that act for the rank
	Holding  shm.Word // transfers have yet to land
	Gone     shm.Word // the process or goroutine has ended
	answer   shm.Word // to an Inquiry
	Sleepers stored.List[Sleeper]
}

// A Sleeper is the record of one sleeping thread. It costs a few stores until the supervisor makes a
// query; only then does the thread reply with what it waits for, and where.
type Sleeper struct {
	Episode    shm.Word     // odd while asleep
	Others     shm.Word     // unannounced threads that could end the wait
	Replied    shm.Word     // the last query after which the thread looked again, in vain
	Site, Peer shm.Offset   // a job.Site and a job.ID
	Unbuffered shm.Offset   // a job.Site
	Statement  stored.Bytes // only at an inquest
	Expires    bool
	Polls      bool // it never sleeps, but stands for a call that the rank keeps repeating
	length     int
	detail     [200]byte
}

// BeginSleep counts s as asleep until EndSleep.
func (r *Record) BeginSleep(s *Sleeper, onMemory bool) {
	r.Sleeping.Add(1)
	if onMemory {
		r.Watching.Add(1)
	}
	s.Episode.Add(1)
}

// EndSleep undoes BeginSleep.
func (r *Record) EndSleep(s *Sleeper, onMemory bool) {
	s.Episode.Add(1)
	s.Others.Store(0)
	r.Sleeping.Add(-1)
	if onMemory {
		r.Watching.Add(-1)
	}
}

// Asleep reports whether a thread is between BeginSleep and EndSleep.
func (s *Sleeper) Asleep() bool { return s.Episode.Load()%2 == 1 }

// Reply publishes the fields, and what the thread waits for in words.
func (s *Sleeper) Reply(query int64, detail string) {
	s.length = copy(s.detail[:], detail)
	s.Replied.Store(query)
}

// Detail is that of the last Reply.
func (s *Sleeper) Detail() string { return string(s.detail[:s.length]) }
