//go:build !plainfork && !race

#include "textflag.h"

// func cloneAndRun(trap, first, second uintptr, c *child) int
TEXT ·cloneAndRun(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ	trap+0(FP), AX
	MOVQ	first+8(FP), DI
	MOVQ	second+16(FP), SI
	MOVQ	c+24(FP), R12
	SYSCALL
	TESTQ	AX, AX
	JZ	child
	MOVQ	AX, ret+32(FP)
	RET
child:
	JMP	enter<>(SB)

TEXT enter<>(SB), NOSPLIT, $8-0
	MOVQ	R12, (SP)
	CALL	·run(SB)
	INT	$3
