#include "textflag.h"

// KERNEL defines dst = first OP second, for a positive multiple of 32 bytes. SI is x, and DX is y.
#define KERNEL(name, OP, first, second) \
TEXT name(SB), NOSPLIT, $0-32; \
	MOVQ dst+0(FP), DI; \
	MOVQ x+8(FP), SI; \
	MOVQ y+16(FP), DX; \
	MOVQ size+24(FP), CX; \
	XORL AX, AX; \
	TESTQ $32, CX; \
	JZ pairs; \
	VMOVDQU (first), Y0; \
	OP (second), Y0, Y0; \
	VMOVDQU Y0, (DI); \
	MOVL $32, AX; \
	JMP test; \
	PCALIGN $32; \
pairs: \
	VMOVDQU (first)(AX*1), Y0; \
	VMOVDQU 32(first)(AX*1), Y1; \
	OP (second)(AX*1), Y0, Y0; \
	OP 32(second)(AX*1), Y1, Y1; \
	VMOVDQU Y0, (DI)(AX*1); \
	VMOVDQU Y1, 32(DI)(AX*1); \
	ADDQ $64, AX; \
test: \
	CMPQ AX, CX; \
	JB pairs; \
	VZEROUPPER; \
	RET

// The order of the operands decides which NaN or zero comes out. It is that of the loops in basic.go.
KERNEL(·sumFloat64, VADDPD, DX, SI)
KERNEL(·sumFloat32, VADDPS, DX, SI)
KERNEL(·productFloat64, VMULPD, DX, SI)
KERNEL(·productFloat32, VMULPS, DX, SI)
KERNEL(·minFloat64, VMINPD, SI, DX)
KERNEL(·minFloat32, VMINPS, SI, DX)
KERNEL(·maxFloat64, VMAXPD, SI, DX)
KERNEL(·maxFloat32, VMAXPS, SI, DX)
KERNEL(·sum8, VPADDB, SI, DX)
KERNEL(·sum16, VPADDW, SI, DX)
KERNEL(·sum32, VPADDD, SI, DX)
KERNEL(·sum64, VPADDQ, SI, DX)
KERNEL(·minInt32, VPMINSD, SI, DX)
KERNEL(·maxInt32, VPMAXSD, SI, DX)
KERNEL(·minUint32, VPMINUD, SI, DX)
KERNEL(·maxUint32, VPMAXUD, SI, DX)
KERNEL(·andBits, VPAND, SI, DX)
KERNEL(·orBits, VPOR, SI, DX)
KERNEL(·xorBits, VPXOR, SI, DX)
