package launch

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

var streamNames = [...]string{"stdout", "stderr"}

// route gives the stream that shows a rank's stdout (0) or stderr (1), and a writer for wherever else that goes.
func (r *run) route(rank rank, number int) (shown *stream, aside io.Writer, err error) {
	shown = &stream{sink: [...]*sink{r.relay.stdout, r.relay.stderr}[number]}
	if r.Label != nil {
		shown.label = r.Label(rank.place.rank, streamNames[number])
	}
	var writers []io.Writer
	setAside := func(to io.Writer) {
		s := &stream{sink: &sink{to: to}, label: shown.label}
		r.asides, writers = append(r.asides, s), append(writers, s)
	}
	if r.CopyTo != nil {
		file := appended(r.CopyTo(r.job.WorldOf(rank.id).Number(), rank.place.rank, rank.place.size, streamNames[number]))
		if err := file.create(); err != nil {
			return nil, nil, fmt.Errorf("its output file: %v", err) //nolint:errorlint // explainStart must not take it for the program's
		}
		setAside(file)
	}
	held := r.brief != nil && rank.id != r.job.First().ID(0)
	if held && !r.OnlyCopies {
		setAside(&heldStream{brief: r.brief, rank: rank.id, shown: shown})
	}
	if held || r.OnlyCopies {
		shown = &stream{sink: &sink{to: io.Discard}}
	}
	return shown, io.MultiWriter(writers...), nil
}

// appended is a file that is open only while it is written, since there may be more than a process can hold.
type appended string

func (path appended) create() error {
	if err := os.MkdirAll(filepath.Dir(string(path)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(string(path), nil, 0o666)
}

func (path appended) Write(data []byte) (int, error) {
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(data)
	return n, cmp.Or(err, file.Close())
}

// finishAsides writes the last of what was set aside, once the relay is done.
func (r *run) finishAsides() {
	for _, s := range r.asides {
		if s.release(nil); s.sink.err != nil {
			r.failure = cmp.Or(r.failure, outputFailure(s.sink.err))
		}
	}
}

// showBrief writes what was held back and is worth reading.
func (r *run) showBrief(verdict *job.Failure) {
	select {
	case <-r.relay.done:
		r.guarded(func() { r.brief.show(r.job, verdict, r.relay.stdout, r.relay.stderr) })
	default: // whoever reads the output has stalled
	}
}
