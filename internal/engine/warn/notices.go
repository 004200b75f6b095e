package warn

import (
	"bytes"
	"io"
	"regexp"
	"sync"
)

// The words by which a notice is known. A notice is a warning about simrun's own limits, and not about the program.
const (
	MayNotRepeat = "this run may not repeat"
	Unseen       = "but not plain loads and stores"
)

var notice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^simrun: warning: .*(` + MayNotRepeat + `|` + Unseen + `).*\n`)
})

// Notices remembers which have been shown, for a command that runs many jobs.
type Notices struct{ shown sync.Map }

// Sift takes the notices that have been shown out of whole lines that are about to be.
func (n *Notices) Sift(lines []byte) (fresh, repeated []byte) {
	fresh = notice().ReplaceAllFunc(lines, func(line []byte) []byte {
		if _, shown := n.shown.LoadOrStore(bytes.Contains(line, []byte(Unseen)), true); !shown {
			return line
		}
		repeated = append(repeated, line...)
		return nil
	})
	return fresh, repeated
}

// Sifting is a writer for warnings that shows each notice once.
func (n *Notices) Sifting(to io.Writer) io.Writer { return sifting{n, to} }

type sifting struct {
	*Notices
	to io.Writer
}

func (s sifting) Write(lines []byte) (int, error) {
	fresh, _ := s.Sift(lines)
	_, err := s.to.Write(fresh)
	return len(lines), err
}

// Forget has every notice shown once more.
func (n *Notices) Forget() { n.shown.Clear() }
