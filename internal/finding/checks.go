package finding

import "slices"

// allowable lists the checks that a run can go on past. The others leave it nothing to go on with.
var allowable = []string{
	"argument", "assertion", "buffer-size", "buffering", "changed-buffer", "device-memory", "epoch", "freed-handle", "freed-key", "leak", "leftover", "overlap",
	"padding", "private-buffer", "race", "ready-send", "request", "send-buffer", "size-mismatch", "stride", "thread-level", "type-mismatch", "window-memory",
	"window-sync", "memory-model",
}

// IsAllowable reports whether -allow takes a name.
func IsAllowable(check string) bool { return slices.Contains(allowable, check) }
