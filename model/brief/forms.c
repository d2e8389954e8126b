#include "model/brief/forms.h"

#include "model/brief/brief.h"

// clang-format off
#define FORM(subsystem, names, first_clause, ...) \
	{ .system = (subsystem), .events = (names), .first = (first_clause), .later = { __VA_ARGS__ } }

#define TASK "{task comm pid}"
#define SWITCH "{shown prev_state} " BRIEF_ARROW " {task next_comm next_pid}"
#define SWITCH_CLAUSES "{unusual_priority next_prio}", "{if_other_task prev_pid}from {task prev_comm prev_pid}"
#define WAKEUPS "sched_waking sched_wakeup sched_wakeup_new"
#define WAKEUP_CLAUSES "{unless success}already awake", "{unusual_priority prio}"
#define EXIT_CLAUSES "{unusual_priority prio}", "group_dead={shown group_dead}"
#define OTHER_CPU "{if_other_cpu cpu_id}on CPU {number cpu_id}"
#define REQUESTS "block_rq_insert block_rq_issue block_rq_merge block_rq_requeue block_rq_complete block_rq_error " \
	"block_io_start block_io_done block_getrq block_bio_queue block_bio_backmerge block_bio_frontmerge " \
	"block_bio_complete"
#define REQUEST_ERROR "{if error}error {number error}"
#define REQUEST_OWNER "{if_other_name comm}by {string comm}"

const struct brief_form brief_forms[] = {
	/* The scheduler. */
	FORM("sched", "sched_switch", SWITCH, SWITCH_CLAUSES),
	/* For time off the CPU, simpleperf records no fields of a switch, only where the task was. */
	FORM("sched", "sched_switch", "leaves the CPU at {sampled_place ip}"),
	FORM("ftrace", "context_switch", SWITCH),
	FORM("ftrace", "wakeup", "{task next_comm next_pid} on CPU {cpu next_cpu}"),
	FORM("sched", WAKEUPS, TASK " on CPU {cpu target_cpu}", WAKEUP_CLAUSES),
	FORM("sched", WAKEUPS, TASK, WAKEUP_CLAUSES),
	FORM("sched", "sched_migrate_task", TASK " to CPU {cpu dest_cpu}", "from CPU {cpu orig_cpu}", "{unusual_priority prio}"),
	FORM("sched", "sched_pi_setprio", TASK " to {priority newprio}", "from {priority oldprio}"),
	FORM("sched", "sched_stat_runtime", "{if_own_task pid}ran {duration runtime}"),
	FORM("sched", "sched_stat_runtime", TASK " ran {duration runtime}"),
	FORM("sched", "sched_stat_wait sched_stat_sleep sched_stat_iowait sched_stat_blocked", TASK " for {duration delay}"),
	FORM("sched", "sched_process_fork", "{task child_comm child_pid}", "{if_other_task parent_pid}child of {task parent_comm parent_pid}"),
	FORM("sched", "sched_process_exec", "{string filename}", "{if_other_task old_pid}was thread {number old_pid}"),
	FORM("sched", "sched_process_exit", "{if_own_task pid}", EXIT_CLAUSES),
	FORM("sched", "sched_process_exit sched_process_free sched_wait_task", TASK, EXIT_CLAUSES),
	FORM("task", "task_newtask", TASK, "clone_flags={hex clone_flags}"),
	FORM("task", "task_rename", "{string oldcomm} " BRIEF_ARROW " {string newcomm}", "{if_other_task pid}thread {number pid}"),
	FORM("power", "cpu_idle", "{if_all_ones state}leaves idle", OTHER_CPU),
	FORM("power", "cpu_idle", "enters state {number state}", OTHER_CPU),
	FORM("power", "cpu_frequency", "{number state} kHz", OTHER_CPU),

	/* Timers. */
	FORM("timer", "hrtimer_start", "{address function}", "{time_between softexpires expires} slack", "expires={number expires}"),
	FORM("timer", "timer_start", "{address function}", "timeout={jiffies_between now expires}"),
	FORM("timer", "hrtimer_expire_entry timer_expire_entry", "{address function}"),

	/* Interrupts. */
	FORM("irq", "irq_handler_entry", "{string name}", "irq {number irq}"),
	FORM("irq", "irq_handler_exit", "{if ret}handled", "irq {number irq}"),
	FORM("irq", "irq_handler_exit", "{unless ret}unhandled", "irq {number irq}"),
	FORM("irq", "irq_handler_exit", "{string ret}", "irq {number irq}"),
	FORM("irq", "softirq_raise softirq_entry softirq_exit", "{shown vec}"),
	FORM("irq", "tasklet_entry tasklet_exit", "{address func}"),
	FORM("ipi", "ipi_send_cpu", "to CPU {cpu cpu}", "from {address callsite}", "for {address callback}"),
	FORM("csd", "csd_queue_cpu", "{address func} on CPU {cpu cpu}", "from {address callsite}"),
	FORM("csd", "csd_function_entry csd_function_exit", "{address func}"),

	/* Work items. */
	FORM("workqueue", "workqueue_queue_work", "{address function}", "{if_not_address workqueue}in {string workqueue}", "on CPU {cpu cpu}"),
	FORM("workqueue", "workqueue_activate_work workqueue_execute_start workqueue_execute_end", "{address function}"),

	/* Block requests. One with no sectors, such as a flush, has no place on the disk either. */
	FORM("block", REQUESTS, "{operation rwbs} {sectors nr_sector} on {device dev}", REQUEST_ERROR, "sector {number sector}", REQUEST_OWNER),
	FORM("block", REQUESTS, "{unless nr_sector}{operation rwbs} on {device dev}", REQUEST_ERROR, REQUEST_OWNER),

	/* Markers. */
	FORM("ftrace", "print", "{if_trace_marker ip}{marker buf}"),
	{ .system = "ftrace", .events = "print", .first = "{marker buf}", .unless_field = "ip" },
	FORM("ftrace", "tracing_mark_write", "{marker buf}"),

	/* Locks. */
	FORM("lock", "contention_begin", "{shown flags} on {address lock_addr}"),
	FORM("lock", "contention_begin", "{address lock_addr}"),
	FORM("lock", "contention_end", "{unless ret}acquired {address lock_addr}"),
	FORM("lock", "contention_end", "error {number ret} on {address lock_addr}"),

	/* Signals. */
	FORM("signal", "signal_generate", "{signal sig} to " TASK, "{signal_fate result}", "{signal_fate res}"),
	FORM("signal", "signal_deliver", "{signal sig}", "{signal_action sa_handler}"),

	/* KVM, on x86 and then on arm64. */
	FORM("kvm", "kvm_exit", "{shown exit_reason}", "rip {hex guest_rip}", "vcpu {number vcpu_id}"),
	FORM("kvm", "kvm_entry", "rip {hex rip}", "vcpu {number vcpu_id}"),
	FORM("kvm", "kvm_exit", "{shown ret}", "{shown esr_ec}", "pc {hex vcpu_pc}"),

	{ .system = NULL },
};
// clang-format on
