//go:build !linux

package job

func awaitRelay() {}
