//go:build linux

package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/simrun-hpc/simrun/internal/testkit"
)

func requireAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func TestMeasuresSimrunAlone(t *testing.T) {
	for _, setting := range testkit.Env(t) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	o := options{rows: "^halo/ranks=2$", peers: "none", simrun: testkit.Simrun(t), out: t.TempDir(), rounds: 2, limit: time.Minute}
	if err := o.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	samples, err := os.ReadFile(filepath.Join(o.out, benchstatFile))
	for _, system := range []string{"simrun", "bare"} {
		if strings.Count(string(samples), "BenchmarkHalo/ranks=2/system="+system+" 1 ") != 2 {
			t.Errorf("want two samples of %s: %v\n%s", system, err, samples)
		}
	}
}

func TestReportComparesWithTheBestPeer(t *testing.T) {
	f, checked := rma.figure("put_flush"), rma.with("-race").figure("put_flush")
	s := &session{own: ownSystem(""), peers: []*system{mpich(""), openMPI(""), smpi("")}, rows: []row{
		{name: "put", ours: f, peers: f},
		{name: "race", ours: checked, over: f, unit: times},
		{name: "rate", ours: f, each: 2, unit: perSecond},
	}}
	give := func(on *system, f figure, samples ...float64) {
		s.plan(on, f)
		s.find(on, f).samples[f.name] = samples
	}
	give(s.own, f, 30, 10, 20)
	give(s.own, checked, 90, 40, 40)
	give(s.peers[0], f, 2500)
	give(s.peers[1], f, 50, 70)
	give(s.peers[2], f)
	s.find(s.peers[2], f).stopped = true

	requireAll(t, s.tables(),
		"| `put` | 20 ns ±50% | 2.5 µs | 60 ns ±17% | stopped | 3 |",
		"| `race` | 3× ±33% |",
		"| `rate` | 100000000/s ±50% |")
	requireAll(t, s.benchstat(), "BenchmarkPut/system=openmpi 1 70 ns/op")
	requireAll(t, s.chart(), "3× Open MPI")
	if err := xml.Unmarshal([]byte(s.chart()), new(struct{})); err != nil {
		t.Error(err)
	}
}

func TestReportSumsUpAGroup(t *testing.T) {
	s := &session{own: ownSystem(""), peers: []*system{mpich("")}, rows: everydayRows()[:2]}
	for i, r := range s.rows {
		s.plan(s.own, r.ours)
		s.plan(s.peers[0], r.peers)
		s.find(s.own, r.ours).samples[r.ours.name] = []float64{10}
		s.find(s.peers[0], r.peers).samples[r.peers.name] = []float64{[]float64{80, 5}[i]}
	}
	requireAll(t, s.tables(), "| `everyday/ranks=2` | 2 | 2 | 0.5 `exchange_4kib` | 8 `exchange_8b` |")
}

func TestReadsFigures(t *testing.T) {
	for _, c := range []struct {
		kind   kind
		output string
		want   map[string]float64
	}{
		{mpi, "a warning 3\nput_flush 12.5\n", map[string]float64{"put_flush": 12.5}},
		{goBenchmark, "BenchmarkJob/mode=goroutine-2 \t 10\t 4.5 ns/op\t 0 allocs/op\n", map[string]float64{"ns/op": 4.5, "allocs/op": 0}},
		{hip, "blocks of   64    3.25 ns a thread (target 10 ns)\n8 PEs   2 MiB in all\n", map[string]float64{"blocks of 64": 3.25, "8 PEs": 2 << 20}},
	} {
		if diff := cmp.Diff(c.want, readFigures(c.kind, c.output)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLimitEndsRanksThatLeftTheirLauncher(t *testing.T) {
	r := execute(t.Context(), []string{"sh", "-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!; wait"}, nil, t.TempDir(), time.Second)
	if !r.stopped || r.err == nil {
		t.Fatalf("not stopped: %+v", r)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%s/status", strings.TrimSpace(r.stdout)))
	if !errors.Is(err, os.ErrNotExist) && strings.Contains(string(status), "sleeping") {
		t.Errorf("the rank lives on:\n%s", status)
	}
}

func TestRefusesWrongOptions(t *testing.T) {
	for want, o := range map[string]options{
		"no row matches":              {rows: "nothing", rounds: 1},
		"-rows: error parsing":        {rows: "(", rounds: 1},
		"must be positive":            {},
		`"lam" is not mpich`:          {peers: "lam", rounds: 1},
		"Name its prefix with -mpich": {peers: "mpich", mpich: t.TempDir(), rounds: 1},
	} {
		o.limit = time.Second
		requireAll(t, fmt.Sprint(o.run(t.Context())), want)
	}
}
