package launch

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// However streams are cut up and interleaved, each one's lines arrive whole, labelled and in order.
func TestLinesSurviveInterleaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var output strings.Builder
		destination := &sink{to: &output}
		streams, written := make([]stream, 3), make([]string, 3)
		for i := range streams {
			streams[i] = stream{sink: destination, label: fmt.Sprintf("[%d] ", i)}
		}
		for range rapid.IntRange(0, 40).Draw(t, "writes") {
			i, piece := rapid.IntRange(0, 2).Draw(t, "stream"), rapid.StringOf(rapid.SampledFrom([]rune("abé\n"))).Draw(t, "piece")
			streams[i].add([]byte(piece))
			written[i] += piece
		}
		for i := range streams {
			streams[i].release(nil)
		}
		destination.endLine()

		for i, want := range written {
			got := ""
			for line := range strings.Lines(output.String()) {
				if text, own := strings.CutPrefix(line, streams[i].label); own {
					got += text
				}
			}
			if want != "" && !strings.HasSuffix(want, "\n") {
				want += "\n"
			}
			if got != want {
				t.Fatalf("stream %d: got %q, want %q", i, got, want)
			}
		}
		if destination.held != 0 {
			t.Fatalf("%d bytes count as held", destination.held)
		}
	})
}
