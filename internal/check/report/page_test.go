package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math"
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
	Title, Text, NarrowText             string
	Marked, Callers, Steps              []string
	Cycle, Cells, Ranks                 []string
	Calls                               map[string]string // their number and bytes
	CycleArrows, Bars                   int
	Foreign, DeadLinks, Clipped, Height int
	Overflows, NarrowOverflows          bool
	Timeline                            *struct {
		Colors                 int
		Zoom                   float64
		First, Clicked, Linked string // the call that is chosen at first, that at the end of rank 0, and the line that its link leads to
	}
}

// A pageTest is a run, and what its page must show.
type pageTest struct {
	args  []string
	texts []string
	check func(*testing.T, view)
}

func chromium(t testing.TB, args ...string) *exec.Cmd {
	args = append(args, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it refuses to run as root
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, "chromium", args...)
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
	result := testkit.Wait(t, chromium(t, "--allow-file-access-from-files", "--dump-dom", "file://"+path))
	match := regexp.MustCompile(`(?s)<pre id="views">(.*)</pre>`).FindStringSubmatch(result.Stdout)
	if match == nil || json.Unmarshal([]byte(html.UnescapeString(match[1])), &views) != nil {
		t.Fatal(result)
	}
	return views
}

const markup = `</h3><img src=x onerror=alert(1)>&amp;`

const secondFirst = `#include <mpi.h>
int main(void) {
    int rank, first = 0;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    else MPI_Recv(&first, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Recv(&first, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
`

func pageTests(t *testing.T) map[string]pageTest {
	source, err := os.ReadFile(cProgram)
	if err != nil {
		t.Fatal(err)
	}
	awkward := testkit.Write(t, "<!--<script>é &lt.c", strings.ReplaceAll(string(source), "\n", "\r\n"))
	tests := map[string]pageTest{
		"clean": {[]string{"-pes", "3", cProgram, "clean", markup}, []string{
			"no findings", "not checked for races", markup, "accumulate_ordering\trar", "MPI_Bcast(edge, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);", "984 B in 18 transfers",
		}, checkClean},
		"race": {[]string{"-pes", "3", "-race", cProgram, "race", markup}, []string{"1 race", "0..63", "48..111", "meet at its bytes 48..63"}, checkRace},
		"deadlock": {[]string{"-pes", "5", awkward, "deadlock"}, []string{
			"3 ranks wait for each other", `</code></title><script>document.title = "ran"</script><img src=x> {{.}} café`,
		}, checkDeadlock},
		"large": {[]string{"-pes", "1024", goProgram, "deadlock"}, []string{"1024 ranks wait for each other", "stands for 16 ranks", "80.0 KiB in 2,048 transfers"}, checkLarge},
		"rows":  {[]string{"-pes", "4", cProgram, "rows"}, []string{"MPI_Recv from rank 3 (1 in the communicator), tag 3", "swap_with"}, checkRows},
		"early": {[]string{"-pes", "2", "-seed", "1", "-allow", "overlap", cProgram, "early"}, nil, checkEarly},
		"story": {[]string{"-pes", "3", "-explore", "all", testkit.Write(t, "<b>é.c", secondFirst)}, []string{
			"It happens when:", "<b>é.c:7 took rank 2's message before rank 1's",
		}, nil},
		"uneven":            {[]string{"-pes", "8", cProgram, "uneven"}, []string{"rank 5 computes longest", "ranks 0-4, 6-7 waited for it", "longest in MPI_Allreduce"}, checkUneven},
		"uneven goroutines": {[]string{"-pes", "128", goProgram, "uneven"}, []string{"rank 5 computes longest"}, checkUneven},
		"nonblocking": {[]string{"-pes", "3", cProgram, "nonblocking"}, nil,
			wantCalls(map[string]string{"MPI_Irecv": "3 48 B", "MPI_Isend": "3 48 B", "MPI_Ibcast": "3 16 B", "MPI_Waitall": "3"})},
		"collects": {[]string{"-pes", "3", "testdata/collects.c"}, []string{"192 B in 12 blocks", "168 B in 6 transfers"},
			wantCalls(map[string]string{"shmem_long_fcollect": "3 96 B", "shmem_long_collect": "3 96 B", "shmem_long_put_nbi": "3 96 B", "shmem_long_get_nbi": "3 72 B"})},
		"timeout":         {[]string{"-pes", "3", "-timeout", "2s", cProgram, "linger"}, nil, wantRanks("rank 0 ended", "rank 1 running", "rank 2 ended")},
		"crash":           {[]string{"-pes", "3", cProgram, "complain"}, []string{"standard error of rank 1\n<rank 1> says 81\n", "<rank 1> says 100"}, checkCrash},
		"goroutine crash": {[]string{"-pes", "3", goProgram, "exit"}, []string{"standard error of the program\nrank 1 gives up"}, nil},
		"unbuilt":         {[]string{testkit.Write(t, "broken.c", "int main(void) { return missing; }\n")}, []string{"broken.c did not run"}, nil},
	}
	if _, err := exec.LookPath("gfortran"); err == nil {
		tests["fortran"] = pageTest{[]string{"-pes", "3", "testdata/sections.f90"}, nil, wantCalls(map[string]string{"MPI_Bcast": "3 32 B", "MPI_Alltoallw": "3 24 B"})}
	}
	return tests
}

func TestPagesInChromium(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "chromium")
	dir, tests := t.TempDir(), pageTests(t)
	testkit.Run(t, "-report", filepath.Join(dir, "unbuilt.html"), cProgram, "clean") // which the next run must replace
	for page, test := range tests {
		testkit.Run(t, append([]string{"-report", filepath.Join(dir, page+".html")}, test.args...)...)
	}
	views := browse(t, dir, slices.Collect(maps.Keys(tests)))
	for page, test := range tests {
		t.Run(page, func(t *testing.T) {
			v := views[page]
			checkAnyPage(t, v)
			for _, text := range test.texts {
				if !strings.Contains(v.Text, text) {
					t.Errorf("no %q in:\n%s", text, v.Text)
				}
			}
			if test.check != nil {
				test.check(t, v)
			}
		})
	}
}

func checkAnyPage(t *testing.T, v view) {
	if v.Foreign > 0 || v.DeadLinks > 0 || v.Clipped > 0 || v.Overflows || v.NarrowOverflows || v.Height > 8000 {
		t.Errorf("%d elements that run or load something, %d dead links, %d clipped labels, too wide: %v, on a phone: %v, height %d",
			v.Foreign, v.DeadLinks, v.Clipped, v.Overflows, v.NarrowOverflows, v.Height)
	}
	if !regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`).MatchString(v.Text) {
		t.Error("the page has no date")
	}
	if l := v.Timeline; (l == nil) != strings.Contains(v.Text, "did not run") || l != nil && (l.Colors < 5 || math.Abs(l.Zoom-2) > 0.1) {
		t.Errorf("the timeline is missing, blank or does not zoom: %+v", l)
	}
}

func wantCalls(want map[string]string) func(*testing.T, view) {
	return func(t *testing.T, v view) {
		for call, figures := range want {
			if v.Calls[call] != figures {
				t.Errorf("%s has the calls and bytes %q, want %q", call, v.Calls[call], figures)
			}
		}
	}
}

func wantRanks(want ...string) func(*testing.T, view) {
	return func(t *testing.T, v view) {
		if got := slices.Sorted(slices.Values(v.Ranks)); !slices.Equal(got, want) {
			t.Errorf("the ranks are %q, want %q", got, want)
		}
	}
}

func checkClean(t *testing.T, v view) {
	if len(v.Cells) != 6+3+2 || !slices.Contains(v.Cells, "rank 2 to rank 0: 320 B in 5") || !slices.Contains(v.Cells, "rank 1 to rank 0: 8 B in 1") {
		t.Errorf("the traffic is %q", v.Cells)
	}
	if l := v.Timeline; !strings.HasPrefix(l.Clicked, "rank 0 MPI_Finalize") || !strings.HasSuffix(l.Linked, "<- end") {
		t.Errorf("a click chooses %q, which leads to %q", l.Clicked, l.Linked)
	}
}

func checkRace(t *testing.T, v view) {
	if v.Bars != 2 || len(v.Marked) != 2 || !strings.HasSuffix(v.Marked[0], "<- first") || !strings.HasSuffix(v.Marked[1], "<- second") {
		t.Errorf("the race has %d bars, and marks %q", v.Bars, v.Marked)
	}
	for rank, mark := range []string{"<- first", "<- second"} {
		if put := fmt.Sprintf("rank %d MPI_Put ranks.c:%d", rank, lineOf(t, cProgram, mark)); !slices.Contains(v.Steps, put) {
			t.Errorf("no %q among %q", put, v.Steps)
		}
	}
}

func checkDeadlock(t *testing.T, v view) {
	if !slices.Equal(v.Cycle, []string{"rank 0", "rank 1", "rank 2"}) || v.CycleArrows != 3 || len(v.Marked) != 2 || !strings.HasSuffix(v.Marked[0], "<- cycle") {
		t.Errorf("the cycle is %q, with %d arrows and the marks %q", v.Cycle, v.CycleArrows, v.Marked)
	}
	if v.Title != "<!--<script>é &lt.c: 1 deadlock · simrun" {
		t.Errorf("the title is %q", v.Title)
	}
	if !strings.Contains(v.NarrowText, "MPI_Recv from rank 0, tag 7") {
		t.Errorf("a phone does not show who waits:\n%s", v.NarrowText)
	}
}

func checkLarge(t *testing.T, v view) {
	if v.CycleArrows != len(v.Cycle) || !slices.Contains(v.Cycle, "ranks 6-1023") || !slices.Contains(v.Cells, "ranks 0-15 to ranks 1008-1023: 128 B in 16") {
		t.Errorf("the cycle is %q, with %d arrows, or its traffic is wrong", v.Cycle, v.CycleArrows)
	}
}

func checkRows(t *testing.T, v view) {
	if !strings.HasSuffix(v.Marked[0], "<- wrapper") || len(v.Callers) == 0 || !strings.HasSuffix(v.Callers[0], "<- caller") {
		t.Errorf("the source has the marks %q, and the callers %q", v.Marked, v.Callers)
	}
	own := slices.DeleteFunc(v.Steps, func(step string) bool { return !strings.HasPrefix(step, "rank 2 ") })
	if len(own) != 4 || !strings.Contains(own[2], "MPI_Sendrecv_replace") || own[3] != fmt.Sprintf("rank 2 MPI_Recv ranks.c:%d never returns", lineOf(t, cProgram, "<- wrapper")) {
		t.Errorf("the last calls of rank 2 are %q", own)
	}
	if first := v.Timeline.First; !strings.HasPrefix(first, "rank 2 MPI_Recv") || !strings.Contains(first, "<- wrapper") {
		t.Errorf("the timeline opens at %q", first)
	}
}

func checkEarly(t *testing.T, v view) {
	if first := v.Timeline.First; !strings.Contains(first, "MPI_Allreduce") || !strings.Contains(first, "<- early") {
		t.Errorf("the timeline opens at %q, and not at the warning", first)
	}
}

func checkUneven(t *testing.T, v view) {
	if v.Ranks[0] != "rank 5" || regexp.MustCompile(`Also slow: ranks? 1\b`).MatchString(v.Text) {
		t.Errorf("rank 5 is not first among %q, or one that sleeps counts as slow", v.Ranks)
	}
}

func checkCrash(t *testing.T, v view) {
	if !slices.Contains(v.Ranks, "rank 1 failed") || strings.Contains(v.Text, "<rank 0>") || strings.Contains(v.Text, "> says 80") {
		t.Errorf("want only rank 1 to have failed, and its last 20 lines:\n%s", v.Text)
	}
}
