package report_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// BenchmarkLargePage gives the size of the page for 1,024 ranks and a million calls, and the CPU time that Chromium takes
// to draw it, with its own start and without.
func BenchmarkLargePage(b *testing.B) {
	testkit.Need(b, "chromium")
	page := filepath.Join(b.TempDir(), "large.html")
	result := testkit.Run(b, "-pes", "1024", "-report", page, "testdata/large.c")
	info, err := os.Stat(page)
	if err != nil || result.Status != 66 {
		b.Fatal(err, result)
	}
	open := func(url string) time.Duration {
		cmd := chromium(b, "--single-process", "--no-zygote", "--window-size=1200,2400", "--screenshot="+page+".png", url)
		if result := testkit.Wait(b, cmd); result.Status != 0 {
			b.Fatal(result)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var whole, blank time.Duration
	for b.Loop() {
		whole, blank = whole+open("file://"+page), blank+open("about:blank")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	b.ReportMetric(whole.Seconds()/float64(b.N), "cpu-s/start-and-page")
	b.ReportMetric((whole-blank).Seconds()/float64(b.N), "cpu-s/page")
}
