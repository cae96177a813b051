#include "textflag.h"
#include "go_asm.h"

// The trampoline leaves the goroutine's stack pointer, frame pointer and
// floating-point control at the top of the kernel's stack, and that address in
// R15, which generated code never touches; so there is a way back after a fault.

// func trampoline(entry, stackTop, arg, mxcsr uintptr) (pc, address uintptr)
TEXT ·trampoline(SB), NOSPLIT|NOFRAME, $0-48
	MOVQ	entry+0(FP), AX
	MOVQ	stackTop+8(FP), BX
	MOVQ	arg+16(FP), DI
	SUBQ	$64, BX
	MOVQ	SP, 0(BX)
	MOVQ	BP, 8(BX)
	STMXCSR	16(BX)
	LDMXCSR	mxcsr+24(FP)
	MOVQ	BX, R15
	MOVQ	BX, SP
	CALL	AX
	XORL	AX, AX
	XORL	DX, DX
	JMP	leave<>(SB)

// leave returns from the trampoline, with AX and DX as its results.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0
	VZEROUPPER
	LDMXCSR	16(R15)
	MOVQ	BP, CX	// vet wants it read before it is written
	MOVQ	8(R15), BP
	MOVQ	0(R15), SP
	MOVQ	AX, 40(SP)
	MOVQ	DX, 48(SP)
	RET

// Offsets into the kernel's ucontext and siginfo.
#define CONTEXT_RDX 136
#define CONTEXT_RAX 144
#define CONTEXT_RIP 168
#define INFO_CODE 8
#define INFO_ADDRESS 16

// handler has the C convention, with R10 pointing at the action that it replaced.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ	CONTEXT_RIP(DX), AX
	SUBQ	·arenaStart(SB), AX
	CMPQ	AX, ·arenaSize(SB)
	JAE	theirs
	CMPL	INFO_CODE(SI), $0
	JLE	theirs	// sent by somebody, and no fault
	MOVQ	CONTEXT_RIP(DX), AX
	MOVQ	AX, CONTEXT_RAX(DX)
	MOVQ	INFO_ADDRESS(SI), AX
	MOVQ	AX, CONTEXT_RDX(DX)
	LEAQ	leave<>(SB), AX
	MOVQ	AX, CONTEXT_RIP(DX)
	RET
theirs:
	MOVQ	sigaction_handler(R10), AX
	CMPQ	AX, $1
	JBE	unhandled
	JMP	AX
unhandled:
	// Put the default back; the fault then happens again.
	MOVQ	R10, SI
	XORL	DX, DX
	MOVL	$8, R10
	MOVL	$13, AX	// rt_sigaction
	SYSCALL
	RET

TEXT restorer<>(SB), NOSPLIT|NOFRAME, $0
	MOVL	$15, AX	// rt_sigreturn
	SYSCALL
	INT	$3

#define ENTRY(name, n) \
TEXT name(SB), NOSPLIT|NOFRAME, $0; \
	LEAQ	·previous+(n*sigaction__size)(SB), R10; \
	JMP	handler<>(SB)

ENTRY(entry0<>, 0)
ENTRY(entry1<>, 1)
ENTRY(entry2<>, 2)
ENTRY(entry3<>, 3)
ENTRY(entry4<>, 4)
ENTRY(entry5<>, 5)
ENTRY(entry6<>, 6)
ENTRY(entry7<>, 7)

#define LIST(name, n) LEAQ name(SB), AX; MOVQ AX, (8*n)(BX)

// func handlerEntries(entries *[numEntries]uintptr) (restorer uintptr)
TEXT ·handlerEntries(SB), NOSPLIT, $0-16
	MOVQ	entries+0(FP), BX
	LIST(entry0<>, 0)
	LIST(entry1<>, 1)
	LIST(entry2<>, 2)
	LIST(entry3<>, 3)
	LIST(entry4<>, 4)
	LIST(entry5<>, 5)
	LIST(entry6<>, 6)
	LIST(entry7<>, 7)
	LEAQ	restorer<>(SB), AX
	MOVQ	AX, restorer+8(FP)
	RET
