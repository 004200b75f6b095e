package mpiio

import (
	"errors"
	"io"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

const (
	stageSize = 1 << 20 // of the pieces in which scattered memory is packed
	// Copying a window of the file costs less than a system call for each short run in it.
	windowSize = 1 << 15
	shortRun   = 512
)

// write stores b at a position of the view.
func (v View) write(file io.WriterAt, position int, b datatype.Buffer) error {
	skip := position * v.Unit.Size()
	if v.Representation == External32 && b.Size() > 0 {
		data := make([]byte, v.sizeInFile(b))
		b.PackExternal(data)
		return v.writeBytes(file, skip, data)
	}
	if data, ok := b.Contiguous(); ok {
		return v.writeBytes(file, skip, data)
	}
	stage := make([]byte, min(b.Size(), stageSize))
	for done := 0; done < b.Size(); done += len(stage) {
		stage = stage[:min(len(stage), b.Size()-done)]
		b.PackAt(stage, done)
		if err := v.writeBytes(file, skip+done, stage); err != nil {
			return err
		}
	}
	return nil
}

// writeBytes leaves the holes of the view alone, since other ranks may be writing them.
func (v View) writeBytes(file io.WriterAt, skip int, data []byte) error {
	for at, length := range v.runs(skip, len(data)) {
		if _, err := file.WriteAt(data[:length], int64(at)); err != nil {
			return err
		}
		data = data[length:]
	}
	return nil
}

// read fills b from a position of the view. It returns how many bytes of b the file reached.
func (v View) read(file io.ReaderAt, position int, b datatype.Buffer) (int, error) {
	skip := position * v.Unit.Size()
	if v.Representation == External32 && b.Size() > 0 {
		data := make([]byte, v.sizeInFile(b))
		n, err := v.readBytes(file, skip, data)
		return b.UnpackExternal(data[:n]), err
	}
	if data, ok := b.Contiguous(); ok {
		return v.readBytes(file, skip, data)
	}
	stage := make([]byte, min(b.Size(), stageSize))
	for done := 0; done < b.Size(); done += len(stage) {
		stage = stage[:min(len(stage), b.Size()-done)]
		n, err := v.readBytes(file, skip+done, stage)
		b.UnpackAt(stage[:n], done)
		if n < len(stage) {
			return done + n, err
		}
	}
	return b.Size(), nil
}

func (v View) readBytes(file io.ReaderAt, skip int, data []byte) (done int, err error) {
	nearby := window{file: file}
	for at, length := range v.runs(skip, len(data)) {
		var n int
		if run := data[done : done+length]; length <= shortRun && done > 0 {
			n, err = nearby.ReadAt(run, int64(at))
		} else {
			n, err = file.ReadAt(run, int64(at))
		}
		if done += n; n < length {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return done, err
}

// A window serves short reads from a copy of the part of the file that it read last.
type window struct {
	file  io.ReaderAt
	start int64
	data  []byte
	err   error
}

func (w *window) ReadAt(p []byte, at int64) (int, error) {
	if w.data == nil {
		w.data = make([]byte, 0, windowSize)
	}
	if at < w.start || at+int64(len(p)) > w.start+int64(len(w.data)) {
		var n int
		n, w.err = w.file.ReadAt(w.data[:windowSize], at)
		w.start, w.data = at, w.data[:n]
	}
	if n := copy(p, w.data[at-w.start:]); n < len(p) {
		return n, w.err
	}
	return len(p), nil
}
