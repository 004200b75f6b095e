package simtest_test

import (
	"io"
	"strings"
	"testing"
)

// complain is a helper, so a log must name its caller's file and not this one.
func complain(t testing.TB) {
	t.Helper()
	t.Errorf("wrong %d", 7)
}

// A recorder keeps the logs of a job.
type recorder struct {
	testing.TB
	log strings.Builder
}

func (r *recorder) Output() io.Writer { return &r.log }
