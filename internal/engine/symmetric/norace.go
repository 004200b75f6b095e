//go:build !race

package symmetric

import "sync/atomic"

const raceDetector = false

func loadFlag64(flag *uint64) uint64 { return atomic.LoadUint64(flag) }
func loadFlag32(flag *uint32) uint32 { return atomic.LoadUint32(flag) }
