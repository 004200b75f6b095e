package java_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func start(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "javac", "java", "jar")
}

func wantOK(t *testing.T, args ...string) {
	t.Helper()
	if result := testkit.Run(t, append([]string{"-timeout", "120s"}, args...)...); !result.OK() {
		t.Fatalf("%q: %v", args, result)
	}
}

func TestTheWholePackage(t *testing.T) {
	start(t)
	wantOK(t, "-pes", "4", "testdata/Tour.java")
	if result := testkit.Run(t, "-timeout", "120s", "-pes", "4", "-race", "-seed", "1", "testdata/Tour.java"); !result.OK(testkit.NoHooks) {
		t.Error(result)
	}
}

func TestFaultsAndCollectionUnderLoad(t *testing.T) {
	start(t)
	classes := t.TempDir()
	testkit.MustRun(t, "javac", "-d", classes, "testdata/Signals.java")
	for _, collector := range []string{"-XX:+UseG1GC", "-XX:+UseParallelGC"} {
		wantOK(t, "-pes", "2", "java", collector, "-Xmx64m", "-cp", classes, "Signals")
	}
}

func TestFindingsGiveTheJavaLine(t *testing.T) {
	start(t)
	const source = "testdata/Wrong.java"
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"deadlock", "misuse", "race"} {
		line := 1 + slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// "+kind) })
		result := testkit.Run(t, "-pes", "2", "-race", source, kind)
		if result.Status != 66 || !strings.Contains(result.Stderr, "simrun: "+kind) || !strings.Contains(result.Stderr, fmt.Sprintf("%s:%d", source, line)) {
			t.Errorf("want a %s at line %d, got %v", kind, line, result)
		}
	}
	if result := testkit.Run(t, "-pes", "2", "-race", source, "exception"); result.Status != 1 || !strings.Contains(result.Stderr, "gave up") {
		t.Errorf("an uncaught exception gave %v", result)
	}
}

func TestExampleAsSourceAndAsJar(t *testing.T) {
	start(t)
	classes, jar := t.TempDir(), filepath.Join(t.TempDir(), "counter.jar")
	example := filepath.Join(testkit.Root(t), "examples", "counter", "Counter.java")
	wantOK(t, "java", example)
	testkit.MustRun(t, "javac", "-cp", classes, "-d", classes, example)
	if result := testkit.Wait(t, exec.Command("jar", "cfe", jar, "Counter", "-C", classes, ".")); result.Status != 0 {
		t.Fatal(result)
	}
	wantOK(t, "-pes", "3", "java", "-jar", jar)
}

func TestSourceInAPackageIsRebuiltWhenItsNeighbourChanges(t *testing.T) {
	start(t)
	main := testkit.Write(t, "my sources/org/demo/start.java", "// package wrong; class Wrong\r\npackage org.demo;\r\n"+
		`class Main { public static void main(String[] args) throws Exception { mpi.MPI.Init(args); mpi.MPI.Finalize(); System.out.println(Word.get() + args[0]); } }`)
	for _, word := range []string{"first", "the second"} {
		helper := fmt.Sprintf("package org.demo; class Word { static String get() { return %q; } }", word)
		if err := os.WriteFile(filepath.Join(filepath.Dir(main), "Word.java"), []byte(helper), 0o644); err != nil {
			t.Fatal(err)
		}
		if result := testkit.MustRun(t, main, "!"); result.Stdout != word+"!\n" {
			t.Errorf("want %q, got %v", word, result)
		}
	}
}

func TestMissingJDKGivesOneMessage(t *testing.T) {
	t.Parallel()
	source := testkit.Write(t, "Any.java", "")
	for _, args := range [][]string{{"-pes", "4", source}, {"javac", source}, {"-pes", "4", "java", "Any"}} {
		cmd := testkit.Command(t, args...)
		cmd.Env = append(cmd.Env, "PATH="+t.TempDir())
		if result := testkit.Wait(t, cmd); result.Status != 2 || strings.Count(result.Stderr, "Install a JDK") != 1 {
			t.Errorf("%q: %v", args, result)
		}
	}
}

func TestSpawn(t *testing.T) {
	start(t)
	wantOK(t, "-pes", "2", "testdata/Spawn.java")
}
