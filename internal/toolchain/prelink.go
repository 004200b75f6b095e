package toolchain

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"slices"
)

// Relocating the engine's type data would give every rank its own copy of 700 KiB, and be an eighth of its
// start. So the engine is linked for an address that is almost always free, and the pointers for that
// address are written into the file. internal/face/libsimrun/prelink.c mends them if it is loaded elsewhere.
const (
	prelinkFlags  = "-Wl,-Ttext-segment=0x6f5100000000,-z,norelro"
	prelinkSymbol = "simrun_prelinked"
)

// canPrelink is false for a linker that has no such flag, such as LLVM's.
func canPrelink() bool {
	return cCompiler.Command("-shared", "-nostdlib", prelinkFlags, "-x", "c", os.DevNull, "-o", os.DevNull).Run() == nil
}

// An image is the bytes of a library that is being edited.
type image struct {
	*elf.File
	data []byte
}

// editLibrary makes the edits in order, and then writes the file back.
func editLibrary(path string, edits ...func(image) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(data))
	for i := 0; i < len(edits) && err == nil; i++ {
		err = edits[i](image{file, data})
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o755)
}

func (m image) symbol(name string) (elf.Symbol, bool) {
	symbols, _ := m.Symbols()
	if at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name }); at >= 0 {
		return symbols[at], true
	}
	return elf.Symbol{}, false
}

// at gives the bytes of the file from an address on, or nil if it is in none of the sections.
func (m image) at(address uint64, sections ...string) []byte {
	for _, name := range sections {
		if s := m.Section(name); s != nil && address-s.Addr < s.Size {
			return m.data[s.Offset+address-s.Addr:]
		}
	}
	return nil
}

// prelink applies the relative relocations of a library's data, and hides them from the dynamic linker.
func prelink(m image) error {
	table, dynamic := m.Section(".rela.dyn"), m.Section(".dynamic")
	note, found := m.symbol(prelinkSymbol)
	if table == nil || dynamic == nil || !found {
		return errors.New("the engine library is not laid out as expected")
	}
	entrySize := uint64(binary.Size(elf.Rela64{}))
	entries, tags := make([]elf.Rela64, table.Size/entrySize), make([]elf.Dyn64, dynamic.Size/uint64(binary.Size(elf.Dyn64{})))
	if err := cmp.Or(binary.Read(table.Open(), m.ByteOrder, entries), binary.Read(dynamic.Open(), m.ByteOrder, tags)); err != nil {
		return err
	}
	applied, left := m.apply(entries)
	count := uint64(len(applied))
	for i, tag := range tags {
		switch elf.DynTag(tag.Tag) {
		case elf.DT_RELA:
			tags[i].Val += count * entrySize
		case elf.DT_RELASZ:
			tags[i].Val -= count * entrySize
		case elf.DT_RELACOUNT:
			tags[i].Val -= count
		}
	}
	write := func(to []byte, value any) error {
		_, err := binary.Encode(to, m.ByteOrder, value)
		return err
	}
	return cmp.Or(
		write(m.data[table.Offset:], append(applied, left...)),
		write(m.data[dynamic.Offset:], tags),
		write(m.at(note.Value, ".data"), []uint64{note.Value, table.Addr, count}),
	)
}

func (m image) apply(entries []elf.Rela64) (applied, left []elf.Rela64) {
	relative := map[elf.Machine]uint64{elf.EM_X86_64: uint64(elf.R_X86_64_RELATIVE), elf.EM_AARCH64: uint64(elf.R_AARCH64_RELATIVE)}
	for _, entry := range entries {
		if word := m.at(entry.Off, ".data.rel.ro", ".data"); word != nil && entry.Info == relative[m.Machine] {
			m.ByteOrder.PutUint64(word, uint64(entry.Addend))
			applied = append(applied, entry)
		} else {
			left = append(left, entry)
		}
	}
	return applied, left
}
