package launch

import (
	"bytes"
	"io"
)

// maxHeld bounds the unfinished lines that wait for one destination. Past it, a line goes out in pieces.
const maxHeld = 16 << 20

// A sink is a destination that several streams share, line by line.
type sink struct {
	to      io.Writer
	err     error   // the first; later output is dropped
	open    *stream // whose line is unfinished at the destination
	held    int
	scratch []byte
}

// A stream is the standard output or error of one rank.
type stream struct {
	sink   *sink
	label  string
	copied io.Writer // takes the bytes as they come
	held   []byte    // an unfinished line
}

// add passes on the lines that data completes.
func (s *stream) add(data []byte) {
	whole := bytes.LastIndexByte(data, '\n') + 1
	if whole > 0 {
		s.release(data[:whole])
	}
	s.held = append(s.held, data[whole:]...)
	if s.sink.held += len(data) - whole; s.sink.held > maxHeld {
		s.release(nil)
	}
}

// Write is add.
func (s *stream) Write(data []byte) (int, error) {
	s.add(data)
	return len(data), nil
}

// release writes what is held, and then data, whether or not that ends a line.
func (s *stream) release(data []byte) {
	if len(s.held) > 0 {
		s.sink.held -= len(s.held)
		data, s.held = append(s.held, data...), nil
	}
	if len(data) == 0 {
		return
	}
	k := s.sink
	if k.open != s {
		k.endLine()
	}
	if s.label != "" {
		k.scratch = k.scratch[:0]
		continued := k.open == s
		for line := range bytes.Lines(data) {
			if !continued {
				k.scratch = append(k.scratch, s.label...)
			}
			k.scratch, continued = append(k.scratch, line...), false
		}
		data = k.scratch
	}
	k.write(data)
	if k.open = s; data[len(data)-1] == '\n' {
		k.open = nil
	}
}

// endLine makes what comes next start a line of its own.
func (k *sink) endLine() {
	if k.open != nil {
		k.write([]byte{'\n'})
		k.open = nil
	}
}

func (k *sink) write(data []byte) {
	if k.err == nil {
		_, k.err = k.to.Write(data)
	}
}
