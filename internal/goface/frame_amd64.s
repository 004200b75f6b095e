#include "textflag.h"

TEXT ·callersReturn(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ (BP), AX
	MOVQ 8(AX), AX
	MOVQ AX, ret+0(FP)
	RET

// It stops at a frame that is not just above the last, which may be C's.
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ into_base+0(FP), DI
	MOVQ into_len+8(FP), SI
	MOVQ BP, AX
	XORQ CX, CX

next:
	CMPQ CX, SI
	JEQ  unknown
	MOVQ 8(AX), DX
	MOVQ DX, (DI)(CX*8)
	INCQ CX
	MOVQ (AX), DX
	CMPQ DX, $0
	JEQ  done
	MOVQ DX, BX
	SUBQ AX, BX
	MOVQ DX, AX
	CMPQ BX, $0x4000
	JCS  next

unknown:
	XORQ CX, CX

done:
	MOVQ CX, ret+24(FP)
	RET
