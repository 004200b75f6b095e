//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"golang.org/x/sys/unix"
)

// patience is long, because only a failing test waits it out.
const patience = 30 * time.Second

// markedProgram gives the rank program a path of this test's own, and checks at the end that no
// process with that path in its command line is left.
func markedProgram(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "rank")
	if err := os.Symlink(rankProgram(t), path); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for began := time.Now(); len(processesNaming(path)) > 0; time.Sleep(10 * time.Millisecond) {
			if time.Since(began) > patience {
				t.Fatalf("processes were left behind: %v", processesNaming(path))
			}
		}
	})
	return path
}

func processesNaming(text string) (found []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(text)) {
			found = append(found, filepath.Base(filepath.Dir(file)))
		}
	}
	return found
}

// signalWhenReady signals simrun once the job has printed its first line.
func signalWhenReady(t *testing.T, s syscall.Signal, args ...string) testkit.Result {
	var stderr strings.Builder
	cmd := testkit.Command(t, args...)
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewReader(pipe)
	if line, _ := stdout.ReadString('\n'); line != "ready\n" {
		t.Errorf("the job began with %q", line)
	}
	if err := cmd.Process.Signal(s); err != nil {
		t.Error(err)
	}
	rest, _ := io.ReadAll(stdout)
	_ = cmd.Wait()
	return testkit.Result{Status: cmd.ProcessState.ExitCode(), Stdout: string(rest), Stderr: stderr.String()}
}

func TestSignalEndsTheJobAndSaysWhereItWas(t *testing.T) {
	t.Parallel()
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT} {
		result := signalWhenReady(t, s, "-pes", "3", markedProgram(t), "hangs")
		if result.Status != 128+int(s) || !strings.Contains(result.Stderr, unix.SignalName(s)) || !strings.Contains(result.Stderr, "running") {
			t.Errorf("after %v: %v", s, result)
		}
	}
}

func TestProgramMayHandleTermination(t *testing.T) {
	result := signalWhenReady(t, syscall.SIGTERM, "-pes", "2", markedProgram(t), "checkpoints")
	if result.Status != 143 || result.Stdout != "saved\n" {
		t.Error(result)
	}
}

func TestKilledLauncherLeavesNoProcess(t *testing.T) {
	t.Parallel()
	for _, wrapper := range []string{`exec "$0" hangs`, `"$0" hangs; true`, `timeout 600 "$0" hangs`, `setsid --wait "$0" hangs; true`} {
		t.Run(wrapper, func(t *testing.T) {
			if result := signalWhenReady(t, syscall.SIGKILL, "-pes", "3", "sh", "-c", wrapper, markedProgram(t)); result.Status != -1 {
				t.Error(result)
			}
		})
	}
}

func TestChildrenOfRanksAreEnded(t *testing.T) {
	t.Parallel()
	result := testkit.Run(t, "-pes", "2", markedProgram(t), "leaves_child")
	if !result.Clean("left a child process running") {
		t.Error(result)
	}
}

func TestLinesStayWhole(t *testing.T) {
	t.Parallel()
	output, err := testkit.Command(t, "-pes", "4", rankProgram(t), "stutters").CombinedOutput()
	if err != nil {
		t.Fatal(err)
	}
	for rank := range 4 {
		if n := bytes.Count(output, []byte(strings.Repeat(fmt.Sprint(rank), 20)+"\n")); n != 50 {
			t.Errorf("rank %d has %d whole lines of 50", rank, n)
		}
	}
}

type counter struct{ text, newlines int }

func (c *counter) Write(data []byte) (int, error) {
	newlines := bytes.Count(data, []byte{'\n'})
	c.text, c.newlines = c.text+len(data)-newlines, c.newlines+newlines
	return len(data), nil
}

func TestAGigabyteOfOutputTakesLittleMemory(t *testing.T) {
	t.Parallel()
	const lineLength = 128
	for shape, mebibytes := range map[string]int{"lines": 1024, "endless": 256} {
		var output counter
		cmd := testkit.Command(t, "-pes", "2", rankProgram(t), "floods", fmt.Sprint(mebibytes/2), shape)
		cmd.Stdout = &output
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
		want := counter{text: mebibytes << 20, newlines: output.newlines} // two endless lines take turns
		if shape == "lines" {
			want = counter{want.text / lineLength * (lineLength - 1), want.text / lineLength}
		}
		if output != want {
			t.Errorf("%s: got %+v", shape, output)
		}
		if kilobytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kilobytes > 200<<10 {
			t.Errorf("%s: the launcher held %d KiB", shape, kilobytes)
		}
	}
}

func openTerminal(t *testing.T) (user, program *os.File) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	if err = cmp.Or(err, unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0)); err != nil {
		t.Fatal(err)
	}
	if program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = user.Close() })
	return user, program
}

// converse runs simrun on a terminal, and types the answer once the prompt shows.
func converse(t *testing.T, prompt, answer string, args ...string) (screen string, status int) {
	user, program := openTerminal(t)
	cmd := testkit.Command(t, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = program, program, program
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmp.Or(cmd.Start(), program.Close()); err != nil {
		t.Fatal(err)
	}
	for buffer := make([]byte, 4096); ; {
		n, err := user.Read(buffer)
		if err != nil {
			break
		}
		if screen += string(buffer[:n]); answer != "" && strings.Contains(screen, prompt) {
			_, _ = user.WriteString(answer)
			answer = ""
		}
	}
	_ = cmd.Wait()
	return screen, cmd.ProcessState.ExitCode()
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	screen, status := converse(t, "name? ", "Ada\n", "-timeout", "60s", "-pes", "3", markedProgram(t), "asks")
	if status != 0 || !strings.Contains(screen, "rank 0 read Ada") {
		t.Errorf("answering a prompt: status %d\n%s", status, screen)
	}
	const controlC = "\x03"
	screen, status = converse(t, "ready", controlC, "-timeout", "60s", "-pes", "3", markedProgram(t), "hangs")
	if status != 130 || !strings.Contains(screen, "SIGINT") {
		t.Errorf("pressing Ctrl-C: status %d\n%s", status, screen)
	}
}

func TestAThousandJobsSomeKilledAtRandom(t *testing.T) {
	t.Parallel()
	const jobs, lanes = 1000, 2
	program, scratch := markedProgram(t), t.TempDir()
	var all sync.WaitGroup
	for lane := range lanes {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(lane)))
			for i := 0; i < jobs/lanes && !t.Failed(); i++ {
				cmd := testkit.Command(t, "-pes", "2", program, "hello")
				cmd.Dir, cmd.Env = scratch, append(cmd.Env, "TMPDIR="+scratch)
				runAndMaybeKill(t, cmd, random)
			}
		})
	}
	all.Wait()
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("files were left behind: %v", left)
	}
}

func runAndMaybeKill(t *testing.T, cmd *exec.Cmd, random *rand.Rand) {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return
	}
	spared := random.IntN(3) > 0
	if !spared {
		time.Sleep(time.Duration(random.IntN(15000)) * time.Microsecond)
		victim := cmd.Process
		if random.IntN(2) == 0 {
			victim = cmp.Or(firstChild(victim.Pid), victim)
		}
		_ = victim.Kill()
	}
	hang := time.AfterFunc(patience, func() {
		t.Error("a job hangs")
		_ = cmd.Process.Kill()
	})
	err := cmd.Wait()
	hang.Stop()
	if status := cmd.ProcessState.ExitCode(); spared && err != nil || status != 0 && status != -1 && status != 137 {
		t.Errorf("%v\n%s", err, &output)
	}
}

// firstChild gives a handle on a child of a process, or nil. The handle cannot come to mean another process.
func firstChild(parent int) *os.Process {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		var pid int
		text, _ := os.ReadFile(list)
		if _, err := fmt.Sscan(string(text), &pid); err == nil {
			child, _ := os.FindProcess(pid)
			if again, _ := os.ReadFile(list); bytes.HasPrefix(again, fmt.Appendf(nil, "%d ", pid)) {
				return child
			}
		}
	}
	return nil
}
