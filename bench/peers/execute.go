//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// grace is how long a launcher has to clean up after SIGTERM.
const grace = 2 * time.Second

type result struct {
	stdout, stderr string
	elapsed        time.Duration
	peakResident   float64 // of the largest process, in bytes
	stopped        bool
	err            error
}

func execute(ctx context.Context, command, env []string, folder string, limit time.Duration) (r result) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr strings.Builder
	var family []*os.Process
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, &stdout, &stderr, grace
	cmd.Env = append(append(os.Environ(), env...), "TMPDIR="+folder)
	cmd.Cancel = func() error {
		// Launchers put ranks in process groups of their own, so those are found by descent.
		r.stopped, family = true, descendants(cmd.Process.Pid)
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	start := time.Now()
	r.err = cmd.Run()
	r.elapsed, r.stdout, r.stderr = time.Since(start), stdout.String(), stderr.String()
	if r.stopped {
		killAll(family)
	}
	if r.err == nil {
		r.peakResident = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	}
	return r
}

// requireFinding makes a finding the only success.
func (r *result) requireFinding() {
	const findingStatus = 66
	if exit, ok := errors.AsType[*exec.ExitError](r.err); ok && exit.ExitCode() == findingStatus {
		r.err = nil
	} else if r.err == nil {
		r.err = errors.New("it found nothing")
	}
}

// killAll includes what the processes have started since they were listed, and lets all go before the next run is timed.
func killAll(family []*os.Process) {
	for _, p := range family {
		if p.Signal(syscall.SIGSTOP) == nil {
			family = append(family, descendants(p.Pid)...)
		}
	}
	for _, p := range family {
		_, _ = p.Kill(), p.Release() // most have ended already
	}
	time.Sleep(grace/4 + time.Duration(len(family))*time.Millisecond)
}

func descendants(pid int) (found []*os.Process) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread that has ended has no children
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			if p, err := os.FindProcess(child); err == nil {
				found = append(append(found, p), descendants(child)...)
			}
		}
	}
	return found
}

var (
	nameAndNumber  = regexp.MustCompile(`(?m)^(?P<name>\w+) (?P<value>[\d.]+)\r?$`)
	figurePatterns = map[kind]*regexp.Regexp{
		mpi: nameAndNumber, shmem: nameAndNumber, bare: nameAndNumber, goProgram: nameAndNumber, petsc: nameAndNumber,
		goBenchmark: regexp.MustCompile(`(?P<value>[\d.]+) (?P<name>\w+/op)`),
		hip:         regexp.MustCompile(`(?m)^(?P<name>.+?) +(?P<value>[\d.]+) (ns|MiB) `),
	}
)

// readFigures gives times in nanoseconds, and memory in bytes.
func readFigures(k kind, output string) map[string]float64 {
	pattern, figures := figurePatterns[k], map[string]float64{}
	for _, match := range pattern.FindAllStringSubmatch(output, -1) {
		value, err := strconv.ParseFloat(match[pattern.SubexpIndex("value")], 64)
		if strings.HasSuffix(match[0], " MiB ") {
			value *= 1 << 20
		}
		if err == nil {
			figures[strings.Join(strings.Fields(match[pattern.SubexpIndex("name")]), " ")] = value
		}
	}
	return figures
}
