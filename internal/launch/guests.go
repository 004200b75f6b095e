package launch

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A Program is a native one whose ranks are guests in this process.
type Program interface {
	// Reserve makes room for the ranks.
	Reserve(ranks int) error
	// NewGuest gives nil if there is no memory.
	NewGuest(*Seat) Guest
	// Clear gives the room back, once all ranks have ended.
	Clear()
}

// A Guest is one rank of a Program.
type Guest interface {
	// Run ends the goroutine, once the rank or the job has ended.
	Run()
	// Ending then says how, and whether it was the rank.
	Ending() (ending Ending, isOwn bool)
	// Interrupt ends the rank as a crash would, if it computes. Any goroutine may call it.
	Interrupt()
}

// A Seat is what a guest has in place of a process's environment and pipes.
type Seat struct {
	Job    *job.Job
	ID     job.ID
	Number int
	// Interrupted is closed when ranks that sleep should end, as though they had been interrupted.
	Interrupted <-chan struct{}

	place   place
	output  *sharedOutput
	streams [2]stream
}

// Settings are what the rank has in its environment, beside that of the process.
func (s *Seat) Settings() []string { return s.place.settings() }
