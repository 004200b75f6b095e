package datatype

import (
	"hash/maphash"
	"unsafe"
)

var checksumSeed = maphash.MakeSeed()

// Checksum tells, within one process, whether the buffer's contents have changed.
func (b Buffer) Checksum() uint64 {
	var hash maphash.Hash
	hash.SetSeed(checksumSeed)
	for offset, length := range b.Runs() {
		_, _ = hash.Write(unsafe.Slice((*byte)(unsafe.Add(b.Base, offset)), length))
	}
	return hash.Sum64()
}
