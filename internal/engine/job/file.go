package job

import (
	"iter"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

// A File is one that the rank has just opened.
type File struct {
	Handle  *Attachments
	Path    string // without links
	Opening int64  // the same in the ranks that opened it together, and never reused
	IsEmpty func() bool
}

// A FileAccess is a read or write that has just been carried out.
type FileAccess struct {
	Handle        *Attachments
	Runs          iter.Seq2[int, int] // each a place in the file and a length
	Buffer        datatype.Buffer
	Write, Atomic bool
}
