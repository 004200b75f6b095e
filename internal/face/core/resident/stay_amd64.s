#include "funcdata.h"
#include "textflag.h"

// Jumps take the place of calls, so that the processor still predicts each return.
TEXT ·Stay(SB), 0, $16-8
	NO_LOCAL_POINTERS
	MOVQ (TLS), AX
	MOVQ AX, 8(SP)

wait:
	MOVQ leave+0(FP), BX
	BYTE $0x48; BYTE $0x8d; BYTE $0x05; LONG $2 // LEAQ 2(IP), AX
	BYTE $0xff; BYTE $0xe3                      // JMP BX
	MOVQ 8(SP), AX
	MOVQ TLS, CX
	MOVQ AX, 0(CX)(TLS*1)
	CALL ·serve(SB)
	CMPB 0(SP), $0
	JNE  wait
	RET
