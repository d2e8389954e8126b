#include "loader/text/known.h"

#include <fnmatch.h>

#include "base/containers/string_table.h"

// clang-format off
#define SWITCH_KEYS "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"
#define WAKEUP_FORMS { \
	{ "comm=%s pid=%d prio=%d target_cpu=%d", "comm pid prio target_cpu" }, \
	{ "%s:%d [%d] CPU:%d", "comm pid prio target_cpu" }, \
	{ "%s:%d [%d] success=%d CPU:%d", "comm pid prio success target_cpu" }, \
	{ "%s:%d [%d]<CANT FIND FIELD success> CPU:%d", "comm pid prio target_cpu" } }
#define TRACER_SWITCH_KEYS "prev_pid prev_prio prev_state next_cpu next_pid next_prio next_state next_comm"
#define REQUEST_FORMS { \
	{ "%m %w %d (%*) %d + %d %*[%s]", "dev rwbs bytes sector nr_sector comm" } }
#define COMPLETION_FORMS { { "%m %w (%*) %d + %d %*[%d]", "dev rwbs sector nr_sector error" } }
#define WORK_FORMS { { "work struct %w: function %w%*", "work function" }, { "work struct %w", "work" } }

const struct known_event known_events[] = {
	[KNOWN_OTHER] = { "", .has_stem = true },
	[KNOWN_SYSCALL_ENTRY] = { "sys_enter_", .syntax = SYNTAX_ARGUMENTS, .has_stem = true },
	[KNOWN_SYSCALL_EXIT] = { "sys_exit_", { { "%r", "ret" }, { "__syscall_nr=%d ret=%e", "__syscall_nr ret" } }, .has_stem = true },
	[KNOWN_KERNEL_STACK] = { "kernel_stack", .syntax = SYNTAX_STACK },
	[KNOWN_USER_STACK] = { "user_stack", .syntax = SYNTAX_STACK },
	[KNOWN_FUNCTION] = { "function", {
		{ "%y <-%y", "ip parent_ip" }, { "%y <-- %y", "ip parent_ip" }, { "%y", "ip" },
		{ "%y(%*) <-%y", "ip parent_ip" } }, .has_functions = true },
	[KNOWN_GRAPH_ENTRY] = { "funcgraph_entry", { { "--> %y (%d)%*", "func depth" } }, .has_functions = true },
	[KNOWN_GRAPH_EXIT] = { "funcgraph_exit", {
		{ "<-- %y (%d) (start: %x end: %x) over: %d%*", "func depth calltime rettime overrun" },
		{ "<-- %y (%d) %d ns%*", "func depth duration" },
		{ "<-- %y (%d)%*", "func depth" } }, .has_functions = true },
	[KNOWN_PRINT] = { "print", {
		{ "%w: %s", "ip buf" }, { "%w <%*>: %s", "ip buf" }, { "%w [%*]: %s", "ip buf" },
		{ "ip=%w buf=%s", "ip buf" }, { "%s", "buf" } } },
	[KNOWN_WAKEUP] = { "wakeup", { { "%d:%d:%w + [%d] %d:%d:%w %s", TRACER_SWITCH_KEYS } } },
	[KNOWN_CONTEXT_SWITCH] = { "context_switch", { { "%d:%d:%w ==> [%d] %d:%d:%w %s", TRACER_SWITCH_KEYS } } },
	[KNOWN_TIMERLAT] = { "timerlat", { { "#%d context %w timer_latency %d%*", "seqnum context timer_latency" } } },
	[KNOWN_UNNAMED] = { "unnamed" },
	{ "tracing_mark_write", { { "%s", "buf" } } },
	{ "sched_switch", {
		{ "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%w ==> next_comm=%s next_pid=%d next_prio=%d", SWITCH_KEYS },
		{ "%s:%d [%d] %w ==> %s:%d [%d]", SWITCH_KEYS },
		{ "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%d next_comm=%s next_pid=%d next_prio=%d", SWITCH_KEYS },
		{ "task %s:%d [%d] (%w) ==> %s:%d [%d]", SWITCH_KEYS } } },
	{ "sched_wakeup", WAKEUP_FORMS },
	{ "sched_wakeup_new", WAKEUP_FORMS },
	{ "sched_waking", WAKEUP_FORMS },
	{ "sched_process_fork", {
		{ "comm=%s pid=%d child_comm=%s child_pid=%d", "parent_comm parent_pid child_comm child_pid" } } },
	{ "sys_enter", { { "NR %d (%l)", "id args" } } },
	{ "sys_exit", { { "NR %d = %e", "id ret" }, { "id=%d ret=%e", "id ret" } } },
	{ "ipi_entry", { { "(%s)", "reason" } } },
	{ "ipi_exit", { { "(%s)", "reason" } } },
	{ "workqueue_execute_start", WORK_FORMS },
	{ "workqueue_execute_end", WORK_FORMS },
	{ "workqueue_activate_work", WORK_FORMS },
	{ "workqueue_queue_work", {
		{ "work struct=%w function=%w%*workqueue=%w req_cpu=%d cpu=%d", "work function workqueue req_cpu cpu" } } },
	{ "block_rq_insert", REQUEST_FORMS },
	{ "block_rq_issue", REQUEST_FORMS },
	{ "block_rq_complete", COMPLETION_FORMS },
	{ "block_rq_requeue", COMPLETION_FORMS },
	{ "task_newtask", .hex_keys = "clone_flags" },
	{ "signal_deliver", .hex_keys = "sa_handler sa_flags" },
	{ "tcp_probe", .hex_keys = "sock_cookie" },
	{ "tcp_destroy_sock", .hex_keys = "sock_cookie" },
	{ "tcp_rcv_space_adjust", .hex_keys = "sock_cookie" },
	{ "tcp_receive_reset", .hex_keys = "sock_cookie" },
	{ "regmap_reg_read", .hex_keys = "reg val" },
	{ "regmap_reg_read_cache", .hex_keys = "reg val" },
	{ "regmap_reg_write", .hex_keys = "reg val" },
};

static const struct {
	const char *system, *names;
} systems[] = {
	{ "ftrace", "@(function|funcgraph_*|@(kernel|user)_stack|print|bprint|bputs|tracing_mark_write|wakeup|context_switch|timerlat|osnoise|hwlat)" },
	{ "sched", "sched_*" },
	{ "task", "task_@(newtask|rename|prctl_unknown)" },
	{ "irq", "@(irq_handler|softirq|tasklet)_*" },
	{ "ipi", "ipi_*" },
	{ "timer", "@(hrtimer_*|itimer_*|timer_*|tick_stop)" },
	{ "raw_syscalls", "sys_@(enter|exit)" },
	{ "syscalls", "sys_@(enter|exit)_*" },
	{ "workqueue", "workqueue_*" },
	{ "block", "block_*" },
	{ "signal", "signal_*" },
	{ "power", "@(cpu_idle*|cpu_frequency*|pstate_sample|powernv_throttle|device_pm_*|suspend_resume|wakeup_source_*|clock_@(enable|disable|set_rate)|power_domain_target|?(dev_)pm_qos_*|guest_halt_poll_ns)" },
	{ "kmem", "@(kmalloc*|kfree|kmem_cache_*|mm_page_*|rss_stat)" },
	{ "ext4", "ext4_*" },
	{ "jbd2", "jbd2_*" },
};
// clang-format on

enum { SLOT_COUNT = 256 };

static uint8_t slots[SLOT_COUNT];

__attribute__((constructor)) static void fill_slots(void)
{
	for (size_t i = KNOWN_KERNEL_STACK; i < COUNT_OF(known_events); i++) {
		uint64_t slot = slice_hash(slice_of(known_events[i].name));

		while (slots[slot % SLOT_COUNT])
			slot++;
		slots[slot % SLOT_COUNT] = (uint8_t)i;
	}
}

const struct known_event *known_by_name(struct slice name, uint64_t hash)
{
	while (slots[hash % SLOT_COUNT] && !slice_is(name, known_events[slots[hash % SLOT_COUNT]].name))
		hash++;
	return &known_events[slots[hash % SLOT_COUNT]];
}

const char *known_system(const char *name, struct slice first_key)
{
	if (slice_is(first_key, "vector") && fnmatch("*_@(entry|exit)", name, FNM_EXTMATCH) == 0)
		return "irq_vectors";
	for (size_t i = 0; i < COUNT_OF(systems); i++)
		if (fnmatch(systems[i].names, name, FNM_EXTMATCH) == 0)
			return systems[i].system;
	return "";
}
