package finding

import (
	"fmt"
	"slices"
	"strings"
)

// allowable lists the checks that a run can go on past. The others leave it nothing to go on with.
var allowable = []string{
	"argument", "assertion", "buffer-size", "changed-buffer", "device-memory", "epoch", "freed-handle", "freed-key", "leak", "leftover", "overlap",
	"padding", "private-buffer", "race", "ready-send", "request", "send-buffer", "size-mismatch", "stride", "thread-level", "type-mismatch", "window-memory",
}

// CheckAllowable refuses a name that -allow does not take.
func CheckAllowable(check string) error {
	if !slices.Contains(allowable, check) {
		return fmt.Errorf("%q is not a kind that can be allowed; those are %s", check, strings.Join(allowable, ", "))
	}
	return nil
}
