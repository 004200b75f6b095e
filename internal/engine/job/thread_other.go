//go:build !linux

package job

// threadID is only asked of native ranks, which need Linux.
func threadID() int { return 0 }
