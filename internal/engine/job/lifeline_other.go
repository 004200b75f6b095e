//go:build !linux

package job

func tieToLauncher() {}

func regain(fd int) int { return fd }
