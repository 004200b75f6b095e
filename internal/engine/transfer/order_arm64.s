#include "textflag.h"

TEXT ·OrderMemory(SB), NOSPLIT|NOFRAME, $0-0
	DMB $0xb // ISH
	RET
