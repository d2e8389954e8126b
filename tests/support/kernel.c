#include "tests/support/kernel.h"

const struct event_spec kernel_events[EV_COUNT] = {
	[EV_STACK] = { "ftrace", "kernel_stack", "int size; unsigned long caller[];", "\"%ps\", REC->caller[0]" },
	[EV_PRINT] = { "ftrace", "print", "unsigned long ip; char buf[];", "\"%ps: %s\", (void *)REC->ip, REC->buf" },
	[EV_SWITCH] = { "sched", "sched_switch",
			"char prev_comm[16]; pid_t prev_pid; int prev_prio; long prev_state;"
			"char next_comm[16]; pid_t next_pid; int next_prio;",
			"\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d "
			"next_prio=%d\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
			"REC->prev_state & 0xff ? __print_flags(REC->prev_state & 0xff, \"|\", "
			"{ 1, \"S\" }, { 2, \"D\" }, { 0x80, \"I\" }) : \"R\", REC->prev_state & 0x100 ? \"+\" : \"\", "
			"REC->next_comm, REC->next_pid, REC->next_prio" },
	[EV_WAKEUP] = { "sched", "sched_wakeup", "char comm[16]; pid_t pid; int prio; int target_cpu;",
			"\"comm=%s pid=%d prio=%d target_cpu=%03d\", REC->comm, REC->pid, REC->prio, REC->target_cpu" },
	[EV_FORK] = { "sched", "sched_process_fork",
		      "char parent_comm[16]; pid_t parent_pid; char child_comm[16]; pid_t child_pid;",
		      "\"comm=%s pid=%d child_comm=%s child_pid=%d\", "
		      "REC->parent_comm, REC->parent_pid, REC->child_comm, REC->child_pid" },
	[EV_EXEC] = { "sched", "sched_process_exec", "__data_loc char[] filename; pid_t pid; pid_t old_pid;",
		      "\"filename=%s pid=%d old_pid=%d\", __get_str(filename), REC->pid, REC->old_pid" },
	[EV_RENAME] = { "task", "task_rename", "pid_t pid; char oldcomm[16]; char newcomm[16];",
			"\"pid=%d oldcomm=%s newcomm=%s\", REC->pid, REC->oldcomm, REC->newcomm" },
	[EV_SOFTIRQ] = { "irq", "softirq_entry", "unsigned int vec;",
			 "\"vec=%u [action=%s]\", REC->vec, "
			 "__print_symbolic(REC->vec, { 1, \"TIMER\" }, { 3, \"NET_RX\" }, { 9, \"RCU\" })" },
	[EV_OPENED] = { "syscalls", "sys_exit_openat", "long ret;", "\"0x%lx\", REC->ret" },
	[EV_KMALLOC] = { "kmem", "kmalloc", "unsigned long call_site; size_t bytes; unsigned int flags;",
			 "\"call_site=%pS bytes=%zu flags=%s\", (void *)REC->call_site, REC->bytes, "
			 "__print_flags(REC->flags, \"|\", { 3, \"GFP_KERNEL\" }, { 1, \"GFP_IO\" }, { 4, \"GFP_ZERO\" "
			 "})" },
	[EV_NUMBERS] = { "test", "numbers", "int a; int b; unsigned int u; u64 big; s8 small;",
			 "\"a=%d b=%d u=%u big=%llu small=%d\", REC->a, REC->b, REC->u, REC->big, REC->small" },
	[EV_IDLE] = { "power", "cpu_idle", "u32 state; u32 cpu;", "\"state=%u cpu=%u\", REC->state, REC->cpu" },
	[EV_CPU_TICK] = { "power", "cpu-clock", "", "\"tick\"" },
};

const char kernel_symbols[] = "c1000000 T schedule\n"
			      "c1000100 T vfs_read\n"
			      "c1000200 T vfs_write\n"
			      "c1000300 T _etext\n";

void kernel_lay_out(struct machine machine, struct layout layouts[EV_COUNT])
{
	for (int i = 0; i < EV_COUNT; i++)
		layouts[i] = layout_of(&kernel_events[i], (uint16_t)(i + 1), machine);
}

void kernel_stack_payload(const struct layout *layout, int32_t task, const uint64_t *frames, struct text *out)
{
	SCOPED(text) packed = { 0 };
	size_t count = 0;

	for (; frames[count]; count++)
		put_integer(&packed, layout->machine, frames[count], layout->machine.long_size);
	layout_payload(layout, task, DATA(NUM(count), { .bytes = text_slice(&packed) }), out);
}
