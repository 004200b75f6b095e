# gcc's assembler reads this before the program, on x86-64. A call costs several times what a hook usually does, so
# each call of a hook for a load or store is replaced with the hook's two short ways out, as in log_access.
# They use only registers that the call would have clobbered. Built programs keep these numbers, which inline.c asserts.
.set .Lfilter, 16
.set .Lgranule_bits, 10
.set .Lfilter_mask, 0xfffff
.set .Lopen_ranges, 64
.set .Lrange_size, 32
.set .Lstart, 16 + 16
.set .Lend, 16 + 24
.set .Lhashes, 2064
.set .Lcallers_hash, 8

.set .Lslot, 0

.macro simrun_access size, kind
	movq simrun_race@GOTPCREL(%rip), %rdx
	movl %edi, %eax
	shrl $.Lgranule_bits, %eax
	andl $.Lfilter_mask, %eax
	cmpw $0, .Lfilter(%rdx,%rax,2)
	je .Lsimrun_done\@

	movq simrun_race_thread@gottpoff(%rip), %rdx
	movq simrun_race_shadow@gottpoff(%rip), %rcx
	movq %fs:(%rdx), %rdx
	leaq .Lsimrun_done\@(%rip), %rax
	addq %fs:.Lcallers_hash(%rcx), %rax
	cmpq .Lslot * 8 + .Lhashes(%rdx), %rax
	jne .Lsimrun_call\@
	cmpq .Lslot * .Lrange_size + .Lend(%rdx), %rdi
	jne .Lsimrun_within\@
	addq $\size, %rdi
	movq %rdi, .Lslot * .Lrange_size + .Lend(%rdx)
	jmp .Lsimrun_done\@
.Lsimrun_within\@:
	ja .Lsimrun_call\@
	cmpq .Lslot * .Lrange_size + .Lstart(%rdx), %rdi
	jae .Lsimrun_done\@

.Lsimrun_call\@:
	movl $\size, %esi
	movl $\kind, %edx
	movl $.Lslot, %ecx
	callq *simrun_race_access@GOTPCREL(%rip)
.Lsimrun_done\@:
	.set .Lslot, (.Lslot + 1) % .Lopen_ranges
.endm

# Each way to spell the call of a hook names a symbol, whose value is twice the size, plus 1 for a store.
.macro simrun_hook name, value
	.set ".Lhook \name", \value
	.set ".Lhook \name@PLT", \value
	.set ".Lhook *\name@GOTPCREL(%rip)", \value
.endm

.irp size, 1, 2, 4, 8, 16
	simrun_hook __tsan_read\size, 2*\size
	simrun_hook __tsan_write\size, 2*\size+1
.endr

# A macro hides the instruction of the same name, so it steps aside for every other call.
.macro simrun_divert_calls
	.macro call target:vararg
		.ifdef ".Lhook \target"
			.set .Lhook, ".Lhook \target"
			simrun_access (.Lhook/2), (.Lhook&1)
		.else
			.purgem call
			call \target
			simrun_divert_calls
		.endif
	.endm
.endm

simrun_divert_calls
