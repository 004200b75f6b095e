//go:build !linux

package job

func awaitRelay() {}

func moveToCore(int) (core int, moved bool) { return -1, false }
