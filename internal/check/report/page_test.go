package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// A view is what testdata/browser.html sees in a page that Chromium has laid out.
type view struct {
	Title, Text              string
	Marked, Cycle, Cells     []string
	CycleArrows, Bars        int
	Foreign, Clipped, Height int
	Overflows                bool
}

// browse opens pages in one run of Chromium.
func browse(t *testing.T, dir string, pages []string) (views map[string]view) {
	t.Helper()
	probe, err := os.ReadFile("testdata/browser.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		probe = fmt.Appendf(probe, `<iframe name=%q src="%[1]s.html" width="1000" height="200"></iframe>`, page)
	}
	path := filepath.Join(dir, "browser.html")
	if err := os.WriteFile(path, probe, 0o644); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"),
		"--allow-file-access-from-files", "--dump-dom", "file://" + path,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it refuses to run as root
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	result := testkit.Wait(t, exec.CommandContext(ctx, "chromium", args...))
	match := regexp.MustCompile(`(?s)<pre id="views">(.*)</pre>`).FindStringSubmatch(result.Stdout)
	if match == nil || json.Unmarshal([]byte(html.UnescapeString(match[1])), &views) != nil {
		t.Fatal(result)
	}
	return views
}

func TestPagesInChromium(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "chromium")
	const name = `</h3><img src=x onerror=alert(1)>&amp;`
	source, err := os.ReadFile(cProgram)
	if err != nil {
		t.Fatal(err)
	}
	awkward := testkit.Write(t, "<b>é &lt.c", strings.ReplaceAll(string(source), "\n", "\r\n"))
	dir, pages := t.TempDir(), []string{}
	for page, args := range map[string][]string{
		"clean":    {"-pes", "3", cProgram, "clean", name},
		"race":     {"-pes", "3", "-race", cProgram, "race", name},
		"deadlock": {"-pes", "5", awkward, "deadlock"},
		"large":    {"-pes", "1024", goProgram, "deadlock"},
	} {
		testkit.Run(t, append([]string{"-report", filepath.Join(dir, page+".html")}, args...)...)
		pages = append(pages, page)
	}
	views := browse(t, dir, pages)
	for _, page := range pages {
		if v := views[page]; v.Foreign > 0 || v.Clipped > 0 || v.Overflows || v.Height < 500 || v.Height > 5000 {
			t.Errorf("%s: %d elements that run or load something, %d clipped labels, too wide: %v, height %d", page, v.Foreign, v.Clipped, v.Overflows, v.Height)
		}
	}
	for page, texts := range map[string][]string{
		"clean":    {"no findings", "not checked for races", name, "accumulate_ordering\trar", "MPI_Bcast(edge, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);", "984 B in 18 transfers"},
		"race":     {"1 race", "0..63", "48..111", "meet at its bytes 48..63"},
		"deadlock": {"3 ranks wait for each other", `</code></title><script>document.title = "ran"</script><img src=x> {{.}} café`},
		"large":    {"1024 ranks wait for each other", "stands for 16 ranks", "80.0 KiB in 2,048 transfers"},
	} {
		for _, text := range texts {
			if !strings.Contains(views[page].Text, text) {
				t.Errorf("%s lacks %q:\n%s", page, text, views[page].Text)
			}
		}
	}
	if v := views["clean"]; len(v.Cells) != 6+3+2 || !slices.Contains(v.Cells, "rank 2 to rank 0: 320 B in 5") || !slices.Contains(v.Cells, "rank 1 to rank 0: 8 B in 1") {
		t.Errorf("the traffic is %q", v.Cells)
	}
	if v := views["race"]; v.Bars != 2 || len(v.Marked) != 2 || !strings.HasSuffix(v.Marked[0], "<- first") || !strings.HasSuffix(v.Marked[1], "<- second") {
		t.Errorf("the race has %d bars, and marks %q", v.Bars, v.Marked)
	}
	v := views["deadlock"]
	if !slices.Equal(v.Cycle, []string{"rank 0", "rank 1", "rank 2"}) || v.CycleArrows != 3 || len(v.Marked) != 2 || !strings.HasSuffix(v.Marked[0], "<- cycle") {
		t.Errorf("the cycle is %q, with %d arrows and the marks %q", v.Cycle, v.CycleArrows, v.Marked)
	}
	if v.Title != "<b>é &lt.c: 1 deadlock · simrun" {
		t.Errorf("the title is %q", v.Title)
	}
	if v := views["large"]; v.CycleArrows != len(v.Cycle) || !slices.Contains(v.Cycle, "ranks 6-1023") || !slices.Contains(v.Cells, "ranks 0-15 to ranks 1008-1023: 128 B in 16") {
		t.Errorf("the large cycle is %q, with %d arrows, or its traffic is wrong", v.Cycle, v.CycleArrows)
	}
}
