package testkit

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var testLine = regexp.MustCompile(`(\w+_test\.go):(\d+)`)

// RequireReport fails a test unless err holds the text, and names a line of the package's tests that is marked "<- here".
func RequireReport(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("want a report with %q, got: %v", text, err)
	}
	for _, match := range testLine.FindAllStringSubmatch(err.Error(), -1) {
		source, _ := os.ReadFile(match[1])
		number, _ := strconv.Atoi(match[2])
		if lines := strings.Split(string(source), "\n"); number <= len(lines) && strings.Contains(lines[number-1], "<- here") {
			return
		}
	}
	t.Fatalf("the report names no marked line: %v", err)
}
