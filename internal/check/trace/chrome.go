package trace

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
)

// An encoder writes events in Chrome's JSON format. The frequent ones are put together from pieces that were
// encoded once, since package json would take longer than the run did.
type encoder struct {
	out    *bufio.Writer
	finish func() error
	origin int64
	line   []byte
}

// A track is the members that place an event: "pid" and "tid".
type track string

// newEncoder writes from a goroutine of its own, since writing takes as long as encoding.
func newEncoder(w io.Writer, origin int64) *encoder {
	const blockSize = 256 << 10
	from, to := io.Pipe()
	written := make(chan error)
	go func() {
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, from, make([]byte, blockSize)) // a bare file would choose smaller blocks
		_ = from.Close()
		written <- err
	}()
	out := bufio.NewWriterSize(to, blockSize)
	return &encoder{out: out, origin: origin, finish: func() error {
		_, _ = out.Flush(), to.Close() // these fail only after the writing has
		return <-written
	}}
}

func quote(value any) string {
	data, _ := json.Marshal(value) // strings and integers only
	return string(data)
}

// begin starts an event. The head holds its name and phase, and may hold more members.
func (e *encoder) begin(head string, on track, at int64) *encoder {
	e.line = append(e.line[:0], ",\n{"...)
	return e.raw(head).raw(string(on)).micros(`,"ts":`, at-e.origin)
}

func (e *encoder) raw(text string) *encoder {
	e.line = append(e.line, text...)
	return e
}

func (e *encoder) number(key string, value int64) *encoder {
	e.line = strconv.AppendInt(append(e.line, key...), value, 10)
	return e
}

func (e *encoder) micros(key string, nanoseconds int64) *encoder {
	n := max(nanoseconds, 0)
	e.number(key, n/1000)
	e.line = append(e.line, '.', byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	return e
}

// slice starts a complete event.
func (e *encoder) slice(head string, on track, began, ended int64) *encoder {
	return e.begin(head, on, began).micros(`,"dur":`, ended-began)
}

// end finishes an event. A failed write is reported by finish.
func (e *encoder) end() { _, _ = e.out.Write(append(e.line, '}')) }

// rare writes any value as an event.
func (e *encoder) rare(event map[string]any) { _, _ = e.out.WriteString(",\n" + quote(event)) }

func (e *encoder) metadata(name string, pid, tid int, key string, value any) {
	e.rare(map[string]any{"name": name, "ph": "M", "pid": pid, "tid": tid, "args": map[string]any{key: value}})
}

func head(name, category, phase string) string {
	return `"name":` + quote(name) + `,"cat":"` + category + `","ph":"` + phase + `"`
}
