//go:build !linux

package wait

func moveToCore(int) (core int, moved bool) { return -1, false }
