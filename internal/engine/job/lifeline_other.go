//go:build !linux

package job

func tieToLauncher() {}
