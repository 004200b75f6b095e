package testkit

import (
	"io"
	"strings"
	"testing"
)

// Silent is t for a job of simtest's that must give no warning, which simtest itself only logs.
// That -race cannot see a Go program's loads and stores is no news.
func Silent(t *testing.T) testing.TB { return silent{t} }

type silent struct{ *testing.T }

func (s silent) Output() io.Writer { return s }

func (s silent) Write(text []byte) (int, error) {
	for _, logged := range report.FindAllString(string(text), -1) {
		if strings.HasPrefix(logged, "simrun: warning:") && !strings.Contains(logged, mayNotRepeat) && !strings.Contains(logged, NoHooks) {
			s.Fail()
		}
	}
	return s.T.Output().Write(text)
}
