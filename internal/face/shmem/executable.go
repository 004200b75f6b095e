package shmem

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"sort"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// An executable is the program as it lies in memory.
type executable struct {
	headers   []elf.Prog64
	bias      uintptr
	page      uintptr
	variables func() []variable

	pagemap *os.File
	flags   [512]uint64 // of a run of pages
	flagsAt uintptr     // the number of its first
}

type variable struct {
	symmetric.Range
	name string
}

func newExecutable(headers []elf.Prog64, bias uintptr) *executable {
	e := &executable{headers: headers, bias: bias, page: uintptr(os.Getpagesize())}
	e.variables = sync.OnceValue(e.readVariables)
	e.pagemap, _ = os.Open("/proc/self/pagemap") // without it, every page is looked at
	return e
}

func (e *executable) close() { _ = e.pagemap.Close() }

func (e *executable) pages(h elf.Prog64, size uint64) symmetric.Range {
	start := e.bias + uintptr(h.Vaddr)
	return symmetric.Range{Start: start &^ (e.page - 1), End: (start + uintptr(size) + e.page - 1) &^ (e.page - 1)}
}

func (e *executable) image() symmetric.Image {
	none := symmetric.Range{Start: math.MaxUint}
	whole, writable, protectedEnd := none, none, uintptr(0)
	widen := func(r *symmetric.Range, by symmetric.Range) {
		r.Start, r.End = min(r.Start, by.Start), max(r.End, by.End)
	}
	for _, h := range e.headers {
		switch elf.ProgType(h.Type) {
		case elf.PT_GNU_RELRO:
			protectedEnd = (e.bias + uintptr(h.Vaddr+h.Memsz)) &^ (e.page - 1)
		case elf.PT_LOAD:
			widen(&whole, e.pages(h, h.Memsz))
			if elf.ProgFlag(h.Flags)&elf.PF_W != 0 {
				widen(&writable, e.pages(h, h.Memsz))
			}
		}
	}
	writable.Start = min(max(writable.Start, protectedEnd), writable.End)
	return symmetric.Image{Whole: whole, Writable: writable, Touched: e.touched, Variable: e.variable}
}

// touched spares a large array that is still zero from being read.
func (e *executable) touched(page uintptr) bool {
	within := func(r symmetric.Range) bool { return r.Start <= page && page < r.End }
	for _, h := range e.headers {
		if elf.ProgType(h.Type) == elf.PT_LOAD && within(e.pages(h, h.Memsz)) {
			return within(e.pages(h, h.Filesz)) || e.inUse(page/e.page)
		}
	}
	return false
}

// inUse asks the kernel whether a page is in memory or in swap.
func (e *executable) inUse(number uintptr) bool {
	const presentOrSwapped = 3 << 62
	if number-e.flagsAt >= uintptr(len(e.flags)) {
		var data [8 * len(e.flags)]byte
		if _, err := e.pagemap.ReadAt(data[:], int64(8*number)); err != nil {
			return true
		}
		_, _ = binary.Decode(data[:], binary.NativeEndian, e.flags[:]) // the sizes are equal
		e.flagsAt = number
	}
	return e.flags[number-e.flagsAt]&presentOrSwapped != 0
}

// readVariables lists the variables by address, with those that overlap as one. A stripped program has none.
func (e *executable) readVariables() (merged []variable) {
	file, err := elf.Open("/proc/self/exe")
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	// The file is another one if a loader was started with the program as its argument.
	if !slices.EqualFunc(file.Progs, e.headers, func(a *elf.Prog, b elf.Prog64) bool { return a.Vaddr == b.Vaddr && a.Memsz == b.Memsz }) {
		return nil
	}
	symbols, _ := file.Symbols()
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_OBJECT || s.Size == 0 })
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	for _, s := range symbols {
		extent := symmetric.Range{Start: e.bias + uintptr(s.Value), End: e.bias + uintptr(s.Value+s.Size)}
		if last := len(merged) - 1; last >= 0 && extent.Start < merged[last].End {
			merged[last].End = max(merged[last].End, extent.End)
		} else {
			merged = append(merged, variable{extent, s.Name})
		}
	}
	return merged
}

func (e *executable) variable(address uintptr) (string, symmetric.Range) {
	all := e.variables()
	next := sort.Search(len(all), func(i int) bool { return all[i].End > address })
	gap := symmetric.Range{End: math.MaxUint}
	if next < len(all) {
		if all[next].Start <= address {
			return all[next].name, all[next].Range
		}
		gap.End = all[next].Start
	}
	if next > 0 {
		gap.Start = all[next-1].End
	}
	return "", gap
}
