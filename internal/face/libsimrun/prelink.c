//go:build linux

// Mends the pointers that internal/toolchain/prelink.go has written, if the library is not at its own address.
#include <elf.h>
#include <stdint.h>

// Filled in after linking, with addresses as linked. The count stays 0 if that is not done.
__attribute__((visibility("hidden"), section(".data"))) volatile struct {
    uint64_t address, relocations, count;
} simrun_prelinked;

// The priority puts this before the start of Go's runtime.
__attribute__((constructor(101))) static void relocate(void) {
    uintptr_t bias = (uintptr_t)&simrun_prelinked - simrun_prelinked.address;
    const Elf64_Rela *entries = (const Elf64_Rela *)(simrun_prelinked.relocations + bias);
    for (uint64_t i = 0; bias != 0 && i < simrun_prelinked.count; i++) {
        *(uintptr_t *)(entries[i].r_offset + bias) = (uintptr_t)entries[i].r_addend + bias;
    }
}
