package toolchain

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestAShellReadsShellLineBack(t *testing.T) {
	words := []string{"plain", "", "two words", "-I/my café", `"it's"`, "$HOME", "`id`", `back\slash`, "wow!", "a\nb", "*", "~", "#", "a;b"}
	output, err := exec.Command("sh", "-c", `printf '%s\0' `+ShellLine(words...)).Output()
	if got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("got %q (error: %v), want %q", got, err, words)
	}
}

func TestShellWords(t *testing.T) {
	got, err := ShellWords(` -a  "b c"d '' -e='"$f"'` + "\r\n")
	if want := []string{"-a", "b cd", "", `-e="$f"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (error: %v), want %q", got, err, want)
	}
	if _, err := ShellWords(`-a "b`); err == nil {
		t.Error("an open quote was accepted")
	}
}
