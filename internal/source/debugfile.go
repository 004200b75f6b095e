package source

import (
	"bytes"
	"debug/elf"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
)

var debugFolder = "/usr/lib/debug"

// debugFileOf finds the file to which a module's debug information was moved, where gdb looks for it. It may give nil.
func debugFileOf(path string, module *elf.File) *elf.File {
	const noteHeader = 16
	if note := contents(module, ".note.gnu.build-id"); len(note) > noteHeader {
		id := note[noteHeader:]
		if file, err := elf.Open(fmt.Sprintf("%s/.build-id/%02x/%x.debug", debugFolder, id[0], id[1:])); err == nil {
			return file
		}
	}
	link := contents(module, ".gnu_debuglink")
	name, rest, _ := bytes.Cut(link, []byte{0})
	if len(rest) < crc32.Size {
		return nil
	}
	path, _ = filepath.EvalSymlinks(path)
	dir, sum := filepath.Dir(path), module.ByteOrder.Uint32(link[len(link)-crc32.Size:])
	for _, folder := range []string{dir, dir + "/.debug", debugFolder + dir} {
		// One that is left from another build would give wrong lines.
		if data, err := os.ReadFile(filepath.Join(folder, string(name))); err == nil && crc32.ChecksumIEEE(data) == sum {
			file, _ := elf.NewFile(bytes.NewReader(data))
			return file
		}
	}
	return nil
}

func contents(file *elf.File, section string) (data []byte) {
	if s := file.Section(section); s != nil {
		data, _ = s.Data()
	}
	return data
}
