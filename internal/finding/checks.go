package finding

import "slices"

// UnsetCheck is that for memory that nobody has set.
const UnsetCheck = "unset-memory"

// allowable lists the checks that a run can go on past. The others leave it nothing to go on with.
var allowable = []string{
	"argument", "assertion", "buffer-size", "buffering", "changed-buffer", "device-memory", "early-return", "epoch", "file", "file-sync", "freed-handle",
	"freed-key", "head-start", "lane-mask", "launch-bounds", "leak", "leftover", "lifetime", "memory-model", "overlap", "padding", "polling", "private-buffer", "race", "ready-send",
	"request", "send-buffer", "session", "signedness", "size-mismatch", "stride", "tag", "thread-level", "threads", "topology", "type-mismatch",
	UnsetCheck, "window-memory", "window-sync",
}

// IsAllowable reports whether -allow takes a name.
func IsAllowable(check string) bool { return slices.Contains(allowable, check) }
