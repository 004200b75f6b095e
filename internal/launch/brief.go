package launch

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// maxAlike is the most ranks that are all shown when a finding lists them on one line. Of more, only the first is.
const maxAlike = 8

// A brief holds back the output of every rank but the first, until the job's end shows whose is worth reading.
// It keeps all in one file, since that may be more than memory holds, from more ranks than there may be files.
type brief struct {
	spool  *os.File
	size   int64
	chunks map[job.ID][]chunk
	failed []job.ID
}

// A chunk is some lines of one of a rank's streams.
type chunk struct {
	to           *sink
	offset, size int64
}

func newBrief() (*brief, error) {
	spool, err := NamelessFile()
	return &brief{spool: spool, chunks: map[job.ID][]chunk{}}, err
}

// NamelessFile makes a temporary file that goes when it is closed.
func NamelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "simrun")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// A heldStream takes the lines of one stream. It passes simrun's own reports on at once.
type heldStream struct {
	*brief
	rank     job.ID
	shown    *stream
	inReport bool
}

func (h *heldStream) Write(lines []byte) (int, error) {
	var held []byte
	for line := range bytes.Lines(lines) {
		text := bytes.TrimPrefix(line, []byte(h.shown.label))
		if h.inReport = bytes.HasPrefix(text, []byte("simrun: ")) || h.inReport && bytes.HasPrefix(text, []byte("  ")); h.inReport {
			h.shown.release(text)
		} else {
			held = append(held, line...)
		}
	}
	n, err := h.spool.Write(held)
	if n > 0 {
		h.chunks[h.rank] = append(h.chunks[h.rank], chunk{h.shown.sink, h.size, int64(n)})
		h.size += int64(n)
	}
	return len(lines), err
}

// show writes the output of the ranks that have failed, and then of those that the job's failure names.
func (b *brief) show(j *job.Job, failure *job.Failure, stdout, stderr *sink) {
	showRank := func(id job.ID, why string) {
		if len(b.chunks[id]) == 0 {
			return
		}
		stdout.endLine()
		stderr.endLine()
		stderr.write(fmt.Appendf(nil, "simrun: output of %s, which %s:\n", j.Name(id), why))
		for _, c := range b.chunks[id] {
			text, _ := io.ReadAll(io.NewSectionReader(b.spool, c.offset, c.size)) // what cannot be read cannot be shown
			(&stream{sink: c.to}).release(text)
		}
		delete(b.chunks, id)
	}
	slices.SortFunc(b.failed, func(a, b job.ID) int { return cmp.Compare(j.Ordinal(a), j.Ordinal(b)) })
	for _, id := range b.failed {
		showRank(id, "failed")
	}
	if failure != nil && failure.Finding != nil {
		for _, rank := range named(failure.Finding) {
			if rank < j.Config.Size {
				showRank(j.First().ID(rank), "is named below")
			}
		}
	}
	stdout.endLine()
	stderr.endLine()
}

func named(f *finding.Finding) (ranks []int) {
	for _, earlier := range f.Earlier {
		ranks = append(ranks, named(earlier)...)
	}
	for _, side := range f.Sides {
		alike := side.Ranks()
		if len(alike) > maxAlike {
			alike = alike[:1]
		}
		ranks = append(ranks, alike...)
	}
	return ranks
}
