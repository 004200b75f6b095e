package toolchain

import (
	"slices"
	"strings"
)

// heapLibrary stands before the allocator. A program that is built with -race is linked to it, and any other
// that is a rank itself has it preloaded in a checked run.
var heapLibrary = &Library{
	Name:    "heap",
	Inputs:  []string{"internal/check/memory/hooks", faces + "core/c/layouts/heap.h", "internal/toolchain/heap.go"},
	Sonames: []string{"libsimrun_heap.so.1"},
	Flags:   Flags{Compile: []string{"-fno-builtin"}},
	Build:   (*Build).everySoname,
}

func init() {
	RegisterLibrary(heapLibrary)
	RegisterAdapter(preloadHeap)
}

func preloadHeap(k *Kit, p *Program) error {
	// A sanitizer has an allocator of its own, and insists on coming first.
	isSanitizer := func(soname string) bool {
		return strings.Contains(soname, "san.so") || strings.Contains(soname, "clang_rt")
	}
	if !k.Checked || !p.Linked || slices.ContainsFunc(readLinks(p.Path, true).needed, isSanitizer) {
		return nil
	}
	p.Use(heapLibrary)
	// It goes by its name alone, since the list cannot hold a path with a space.
	p.Env = append(p.Env, "LD_PRELOAD="+strings.TrimPrefix(p.setting("LD_PRELOAD")+":"+heapLibrary.Sonames[0], ":"))
	return nil
}
