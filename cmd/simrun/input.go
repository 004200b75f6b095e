package main

import (
	"io"
	"os"
	"sync"

	"github.com/simrun-hpc/simrun/internal/launch"
)

// A replayedInput gives every run of an exploration the same standard input. It reads the real one
// only as far as some run does, since that may never end.
type replayedInput struct {
	source  io.Reader // nil for none
	reading sync.Mutex
	mutex   sync.Mutex
	seen    []byte
	ended   bool
}

func newReplayedInput(source *os.File) *replayedInput {
	if source == nil || launch.IsTerminal(source) {
		return &replayedInput{}
	}
	return &replayedInput{source: source}
}

// open gives nil if there is no input.
func (in *replayedInput) open() (*os.File, error) {
	if in.source == nil {
		return nil, nil
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer func() { _ = ours.Close() }()
		for sent := 0; ; {
			n, err := ours.Write(in.from(sent))
			if sent += n; n == 0 || err != nil {
				return
			}
		}
	}()
	return theirs, nil
}

// from gives what follows an offset, which is nothing only at the end.
func (in *replayedInput) from(offset int) []byte {
	if rest := in.known(offset); len(rest) > 0 {
		return rest
	}
	in.reading.Lock()
	defer in.reading.Unlock()
	if len(in.known(offset)) == 0 && !in.ended {
		more := make([]byte, 64<<10)
		n, _ := io.ReadAtLeast(in.source, more, 1)
		in.mutex.Lock()
		in.seen, in.ended = append(in.seen, more[:n]...), n == 0
		in.mutex.Unlock()
	}
	return in.known(offset)
}

func (in *replayedInput) known(offset int) []byte {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return in.seen[offset:]
}
