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
#define TRACER_SWITCH_FORMS(arrow, raw_arrow) { \
	{ "%d:%d:%w " arrow " [%d] %d:%d:%w %s", TRACER_SWITCH_KEYS }, \
	{ "%d:%d:%d " raw_arrow " %d:%d:%d [%d]", "prev_pid prev_prio prev_state next_pid next_prio next_state next_cpu" } }
/* In the blk tracer's lines, the first %* is the action and all that comes before it. */
#define BLK_FORMS \
	{ "%m %* %w %d + %d [%s]", "dev rwbs sector nr_sector comm" }, \
	{ "%m %* %w %d (%*) [%s]", "dev rwbs bytes comm" }, \
	{ "%m %* %w %d [%s]", "dev rwbs bytes comm" }, \
	{ "%m %* %w [%s]", "dev rwbs comm" }
#define REQUEST_FORMS { \
	{ "%m %w %d (%*) %d + %d %*[%s]", "dev rwbs bytes sector nr_sector comm" }, BLK_FORMS }
#define BIO_FORMS { { "%m %w %d + %d [%s]", "dev rwbs sector nr_sector comm" }, BLK_FORMS }
#define COMPLETION_FORMS { \
	{ "%m %w (%*) %d + %d %*[%d]", "dev rwbs sector nr_sector error" }, \
	{ "%m %* %w %d + %d [%d]", "dev rwbs sector nr_sector error" }, \
	{ "%m %* %w %d [%d]", "dev rwbs sector error" }, \
	{ "%m %* %w (%*) [%d]", "dev rwbs error" }, \
	{ "%m %* %w [%d]", "dev rwbs error" } }
#define HWLAT "#%d inner/outer(us): %d/%d ts:%d.%d"
#define HWLAT_KEYS "seqnum duration outer_duration tv_sec tv_nsec"
#define GRAPH_ENTRY_FORMS { \
	{ "--> %y (%d)", "func depth" }, { "--> %y (%d) (%p)", "func depth" }, \
	{ "--> %y (%d) <- %y", "func depth retaddr" }, { "--> %y (%d) <- %y (%p)", "func depth retaddr" }, \
	{ "--> %y (%d)%*", "func depth" } }
#define WORK_FORMS { { "work struct %w: function %w%*", "work function" }, { "work struct %w", "work" } }

const struct known_event known_events[] = {
	[KNOWN_OTHER] = { .name = "", .has_stem = true },
	[KNOWN_SYSCALL_ENTRY] = { .name = "sys_enter_", .syntax = SYNTAX_ARGUMENTS, .has_stem = true },
	[KNOWN_SYSCALL_EXIT] = { .name = "sys_exit_", .forms = { { "%r", "ret" }, { "__syscall_nr=%d ret=%e", "__syscall_nr ret" } }, .has_stem = true },
	[KNOWN_KERNEL_STACK] = { .name = "kernel_stack", .syntax = SYNTAX_STACK },
	[KNOWN_USER_STACK] = { .name = "user_stack", .syntax = SYNTAX_STACK },
	[KNOWN_FUNCTION] = { .name = "function", .forms = {
		{ "%y <- %y", "ip parent_ip" }, { "%y <-- %y", "ip parent_ip" }, { "%y", "ip" },
		{ "%y(%p) <-%y", "ip parent_ip" }, { "%y(%p) <-- %y", "ip parent_ip" }, { "%y(%p)", "ip" } }, .has_functions = true },
	[KNOWN_FUNCTION_REPEATS] = { .name = "func_repeats", .forms = {
		{ "%y <-%y (repeats: %d%*)", "ip parent_ip count" }, { "%y (repeats: %d%*)", "ip count" } }, .has_functions = true },
	[KNOWN_GRAPH_ENTRY] = { .name = "funcgraph_entry", .forms = GRAPH_ENTRY_FORMS, .is_of_graph = true, .has_functions = true },
	/* Results in decimal and in hex get a type each. Otherwise an errno would make pointers negative. */
	[KNOWN_GRAPH_EXIT] = { .name = "funcgraph_exit", .forms = {
		{ "<-- %y (%d) %d ns", "func depth duration" },
		{ "<-- %y (%d) (start: %x end: %x) over: %d%p", "func depth calltime rettime overrun" },
		{ "<-- %y (%d) %d ns retval=%d", "func depth duration retval" },
		{ "<-- %y (%d) %d ns%p", "func depth duration" },
		{ "<-- %y (%d) retval=%d", "func depth retval" },
		{ "<-- %y (%d)%p", "func depth" } }, .is_of_graph = true, .has_functions = true },
	[KNOWN_PRINT] = { .name = "print", .forms = {
		{ "%w: %s", "ip buf" }, { "%w <%*>: %s", "ip buf" }, { "%w [%*]: %s", "ip buf" },
		{ "ip=%w buf=%s", "ip buf" }, { "%s", "buf" } } },
	[KNOWN_WAKEUP] = { .name = "wakeup", .forms = TRACER_SWITCH_FORMS("+", "==+") },
	[KNOWN_CONTEXT_SWITCH] = { .name = "context_switch", .forms = TRACER_SWITCH_FORMS("==>", "==>") },
	[KNOWN_TIMERLAT] = { .name = "timerlat", .forms = {
		{ "#%d context %w timer_latency %d%*", "seqnum context timer_latency" },
		{ "seq:%d context:%d timer_latency:%d", "seqnum context timer_latency" } } },
	[KNOWN_HWLAT] = { .name = "hwlat", .forms = {
		{ HWLAT " count:%d", HWLAT_KEYS " count" },
		{ HWLAT " count:%d nmi-total:%d nmi-count:%d", HWLAT_KEYS " count nmi_total_ts nmi_count" },
		{ HWLAT " count:%d nmi-count:%d", HWLAT_KEYS " count nmi_count" },
		{ HWLAT, HWLAT_KEYS },
		{ HWLAT " nmi-total:%d nmi-count:%d", HWLAT_KEYS " nmi_total_ts nmi_count" },
		{ HWLAT " nmi-count:%d", HWLAT_KEYS " nmi_count" },
		{ "cnt:%d ts:%d.%d inner:%d outer:%d count:%d nmi-ts:%d nmi-count:%d",
		  "seqnum tv_sec tv_nsec duration outer_duration count nmi_total_ts nmi_count" },
		{ "cnt:%d ts:%d.%d inner:%d outer:%d nmi-ts:%d nmi-count:%d",
		  "seqnum tv_sec tv_nsec duration outer_duration nmi_total_ts nmi_count" } } },
	[KNOWN_OSNOISE] = { .name = "osnoise", .forms = {
		{ "%d %d %*.%* %d %d %d %d %d %d",
		  "runtime noise max_sample hw_count nmi_count irq_count softirq_count thread_count" },
		{ "noise:%d max_sample:%d hw:%d nmi:%d irq:%d softirq:%d thread:%d",
		  "noise max_sample hw_count nmi_count irq_count softirq_count thread_count" } } },
	[KNOWN_UNNAMED] = { .name = "unnamed" },
	{ .name = "fgraph_retaddr_entry", .forms = GRAPH_ENTRY_FORMS, .is_of_graph = true, .has_functions = true },
	{ .name = "tracing_mark_write", .forms = { { "%s", "buf" } } },
	{ .name = "sched_switch", .forms = {
		{ "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%w ==> next_comm=%s next_pid=%d next_prio=%d", SWITCH_KEYS },
		{ "%s:%d [%d] %w ==> %s:%d [%d]", SWITCH_KEYS },
		{ "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%d next_comm=%s next_pid=%d next_prio=%d", SWITCH_KEYS },
		{ "task %s:%d [%d] (%w) ==> %s:%d [%d]", SWITCH_KEYS } } },
	{ .name = "sched_wakeup", .forms = WAKEUP_FORMS },
	{ .name = "sched_wakeup_new", .forms = WAKEUP_FORMS },
	{ .name = "sched_waking", .forms = WAKEUP_FORMS },
	{ .name = "sched_process_fork", .forms = {
		{ "comm=%s pid=%d child_comm=%s child_pid=%d", "parent_comm parent_pid child_comm child_pid" } } },
	{ .name = "sys_enter", .forms = { { "NR %d (%l)", "id args" } } },
	{ .name = "sys_exit", .forms = { { "NR %d = %e", "id ret" }, { "id=%d ret=%e", "id ret" } } },
	{ .name = "ipi_entry", .forms = { { "(%s)", "reason" } } },
	{ .name = "ipi_exit", .forms = { { "(%s)", "reason" } } },
	{ .name = "workqueue_execute_start", .hex_keys = "work", .forms = WORK_FORMS },
	{ .name = "workqueue_execute_end", .hex_keys = "work", .forms = WORK_FORMS },
	{ .name = "workqueue_activate_work", .hex_keys = "work", .forms = WORK_FORMS },
	{ .name = "workqueue_queue_work", .hex_keys = "work", .forms = {
		{ "work struct=%w function=%w%*workqueue=%w req_cpu=%d cpu=%d", "work function workqueue req_cpu cpu" } } },
	{ .name = "block_rq_insert", .forms = REQUEST_FORMS },
	{ .name = "block_rq_issue", .forms = REQUEST_FORMS },
	{ .name = "block_rq_complete", .forms = COMPLETION_FORMS },
	{ .name = "block_rq_requeue", .forms = COMPLETION_FORMS },
	{ .name = "block_getrq", .forms = BIO_FORMS },
	{ .name = "block_sleeprq", .forms = BIO_FORMS },
	{ .name = "block_bio_queue", .forms = BIO_FORMS },
	{ .name = "block_bio_backmerge", .forms = BIO_FORMS },
	{ .name = "block_bio_frontmerge", .forms = BIO_FORMS },
	{ .name = "block_bio_bounce", .forms = BIO_FORMS },
	{ .name = "block_bio_remap", .forms = {
		{ "%m %w %d + %d <- (%m) %d", "dev rwbs sector nr_sector old_dev old_sector" },
		{ "%m %* %w %d + %d <- (%m) %d", "dev rwbs sector nr_sector old_dev old_sector" } } },
	{ .name = "block_split", .forms = {
		{ "%m %w %d / %d [%s]", "dev rwbs sector new_sector comm" },
		{ "%m %* %w %d / %d [%s]", "dev rwbs sector new_sector comm" } } },
	{ .name = "block_plug", .forms = { { "[%s]", "comm" }, { "%m %*[%s]", "dev comm" } } },
	{ .name = "block_unplug", .forms = { { "[%s] %d", "comm nr_rq" }, { "%m %*[%s] %d", "dev comm nr_rq" } } },
	{ .name = "block_message", .forms = { { "%m %*", "dev" } } },
	{ .name = "sample_threshold", .forms = { { "start %w duration %d ns interference %d", "start duration interference" } } },
	{ .name = "nmi_noise", .forms = { { "start %w duration %d ns", "start duration" } } },
	{ .name = "irq_noise", .forms = { { "%s:%d start %w duration %d ns", "desc vector start duration" } } },
	{ .name = "softirq_noise", .forms = { { "%*:%d start %w duration %d ns", "vector start duration" } } },
	{ .name = "thread_noise", .forms = { { "%s:%d start %w duration %d ns", "comm pid start duration" } } },
	{ .name = "contention_begin", .forms = { { "%x (%p)", "lock_addr" } } },
	{ .name = "contention_end", .forms = { { "%x (%p)", "lock_addr" } } },
	{ .name = "read_msr", .forms = { { "%x, value %x%*", "msr val" } } },
	{ .name = "write_msr", .forms = { { "%x, value %x%*", "msr val" } } },
	{ .name = "mm_filemap_add_to_page_cache", .hex_keys = "ino" },
	{ .name = "mm_filemap_delete_from_page_cache", .hex_keys = "ino" },
	{ .name = "hrtimer_start", .hex_keys = "hrtimer" },
	{ .name = "hrtimer_cancel", .hex_keys = "hrtimer" },
	{ .name = "hrtimer_expire_entry", .hex_keys = "hrtimer" },
	{ .name = "hrtimer_expire_exit", .hex_keys = "hrtimer" },
	{ .name = "task_newtask", .hex_keys = "clone_flags" },
	{ .name = "signal_deliver", .hex_keys = "sa_handler sa_flags" },
	{ .name = "tcp_probe", .hex_keys = "sock_cookie" },
	{ .name = "tcp_destroy_sock", .hex_keys = "sock_cookie" },
	{ .name = "tcp_rcv_space_adjust", .hex_keys = "sock_cookie" },
	{ .name = "tcp_receive_reset", .hex_keys = "sock_cookie" },
	{ .name = "regmap_reg_read", .hex_keys = "reg val" },
	{ .name = "regmap_reg_read_cache", .hex_keys = "reg val" },
	{ .name = "regmap_reg_write", .hex_keys = "reg val" },
};

static const struct {
	const char *system, *names;
} systems[] = {
	{ "ftrace", "@(function|func_repeats|funcgraph_*|fgraph_retaddr_entry|@(kernel|user)_stack|print|bprint|bputs|tracing_mark_write|wakeup|context_switch|timerlat|osnoise|hwlat)" },
	{ "sched", "sched_*" },
	{ "task", "task_@(newtask|rename|prctl_unknown)" },
	/* This comes before irq, whose pattern would take softirq_noise. */
	{ "osnoise", "@(@(nmi|irq|softirq|thread)_noise|sample_threshold|@(osnoise|timerlat)_sample)" },
	{ "irq", "@(irq_handler|softirq|tasklet)_*" },
	{ "ipi", "ipi_*" },
	{ "timer", "@(hrtimer_*|itimer_*|timer_*|tick_stop)" },
	{ "raw_syscalls", "sys_@(enter|exit)" },
	{ "syscalls", "sys_@(enter|exit)_*" },
	{ "workqueue", "workqueue_*" },
	{ "block", "block_*" },
	{ "lock", "contention_*" },
	{ "signal", "signal_*" },
	{ "power", "@(cpu_idle*|cpu_frequency*|pstate_sample|powernv_throttle|device_pm_*|suspend_resume|wakeup_source_*|clock_@(enable|disable|set_rate)|power_domain_target|?(dev_)pm_qos_*|guest_halt_poll_ns)" },
	{ "kmem", "@(kmalloc*|kfree|kmem_cache_*|mm_page_*|rss_stat)" },
	{ "ext4", "ext4_*" },
	{ "jbd2", "jbd2_*" },
};
// clang-format on

enum { SLOT_COUNT = 256 };

/* This hash table, with linear probing, holds indexes into known_events. An empty slot is 0, which is KNOWN_OTHER. */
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
