//go:build !linux

package job

func awaitRelay() {}

func moveToCore(int) bool { return false }
