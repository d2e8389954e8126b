#include "loader/perfetto/counters.h"

#include "loader/perfetto/perfetto.h"

/* The names and numbers here are facts of the wire format, from the same schema as schema.h. Keys count from 1. */
// clang-format off
static const char *const meminfo_keys[] = {
	"MemTotal", "MemFree", "MemAvailable", "Buffers", "Cached", "SwapCached", "Active", "Inactive", "Active_anon",
	"Inactive_anon", "Active_file", "Inactive_file", "Unevictable", "Mlocked", "SwapTotal", "SwapFree", "Dirty",
	"Writeback", "AnonPages", "Mapped", "Shmem", "Slab", "SReclaimable", "SUnreclaim", "KernelStack", "PageTables",
	"CommitLimit", "Committed_AS", "VmallocTotal", "VmallocUsed", "VmallocChunk", "CmaTotal", "CmaFree", "Gpu",
	"Zram", "Misc", "ION_heap", "ION_heap_pool",
};
static const char *const vmstat_keys[] = {
	"nr_free_pages", "nr_alloc_batch", "nr_inactive_anon", "nr_active_anon", "nr_inactive_file", "nr_active_file",
	"nr_unevictable", "nr_mlock", "nr_anon_pages", "nr_mapped", "nr_file_pages", "nr_dirty", "nr_writeback",
	"nr_slab_reclaimable", "nr_slab_unreclaimable", "nr_page_table_pages", "nr_kernel_stack", "nr_overhead",
	"nr_unstable", "nr_bounce", "nr_vmscan_write", "nr_vmscan_immediate_reclaim", "nr_writeback_temp",
	"nr_isolated_anon", "nr_isolated_file", "nr_shmem", "nr_dirtied", "nr_written", "nr_pages_scanned",
	"workingset_refault", "workingset_activate", "workingset_nodereclaim", "nr_anon_transparent_hugepages",
	"nr_free_cma", "nr_swapcache", "nr_dirty_threshold", "nr_dirty_background_threshold", "pgpgin", "pgpgout",
	"pgpgoutclean", "pswpin", "pswpout", "pgalloc_dma", "pgalloc_normal", "pgalloc_movable", "pgfree", "pgactivate",
	"pgdeactivate", "pgfault", "pgmajfault", "pgrefill_dma", "pgrefill_normal", "pgrefill_movable",
	"pgsteal_kswapd_dma", "pgsteal_kswapd_normal", "pgsteal_kswapd_movable", "pgsteal_direct_dma",
	"pgsteal_direct_normal", "pgsteal_direct_movable", "pgscan_kswapd_dma", "pgscan_kswapd_normal",
	"pgscan_kswapd_movable", "pgscan_direct_dma", "pgscan_direct_normal", "pgscan_direct_movable",
	"pgscan_direct_throttle", "pginodesteal", "slabs_scanned", "kswapd_inodesteal", "kswapd_low_wmark_hit_quickly",
	"kswapd_high_wmark_hit_quickly", "pageoutrun", "allocstall", "pgrotated", "drop_pagecache", "drop_slab",
	"pgmigrate_success", "pgmigrate_fail", "compact_migrate_scanned", "compact_free_scanned", "compact_isolated",
	"compact_stall", "compact_fail", "compact_success", "compact_daemon_wake", "unevictable_pgs_culled",
	"unevictable_pgs_scanned", "unevictable_pgs_rescued", "unevictable_pgs_mlocked", "unevictable_pgs_munlocked",
	"unevictable_pgs_cleared", "unevictable_pgs_stranded", "nr_zspages", "nr_ion_heap", "nr_gpu_heap",
	"allocstall_dma", "allocstall_movable", "allocstall_normal", "compact_daemon_free_scanned",
	"compact_daemon_migrate_scanned", "nr_fastrpc", "nr_indirectly_reclaimable", "nr_ion_heap_pool",
	"nr_kernel_misc_reclaimable", "nr_shadow_call_stack_bytes", "nr_shmem_hugepages", "nr_shmem_pmdmapped",
	"nr_unreclaimable_pages", "nr_zone_active_anon", "nr_zone_active_file", "nr_zone_inactive_anon",
	"nr_zone_inactive_file", "nr_zone_unevictable", "nr_zone_write_pending", "oom_kill", "pglazyfree",
	"pglazyfreed", "pgrefill", "pgscan_direct", "pgscan_kswapd", "pgskip_dma", "pgskip_movable", "pgskip_normal",
	"pgsteal_direct", "pgsteal_kswapd", "swap_ra", "swap_ra_hit", "workingset_restore", "allocstall_device",
	"allocstall_dma32", "balloon_deflate", "balloon_inflate", "balloon_migrate", "cma_alloc_fail",
	"cma_alloc_success", "nr_file_hugepages", "nr_file_pmdmapped", "nr_foll_pin_acquired", "nr_foll_pin_released",
	"nr_sec_page_table_pages", "nr_shadow_call_stack", "nr_swapcached", "nr_throttled_written", "pgalloc_device",
	"pgalloc_dma32", "pgdemote_direct", "pgdemote_kswapd", "pgreuse", "pgscan_anon", "pgscan_file", "pgskip_device",
	"pgskip_dma32", "pgsteal_anon", "pgsteal_file", "thp_collapse_alloc", "thp_collapse_alloc_failed",
	"thp_deferred_split_page", "thp_fault_alloc", "thp_fault_fallback", "thp_fault_fallback_charge",
	"thp_file_alloc", "thp_file_fallback", "thp_file_fallback_charge", "thp_file_mapped", "thp_migration_fail",
	"thp_migration_split", "thp_migration_success", "thp_scan_exceed_none_pte", "thp_scan_exceed_share_pte",
	"thp_scan_exceed_swap_pte", "thp_split_page", "thp_split_page_failed", "thp_split_pmd", "thp_swpout",
	"thp_swpout_fallback", "thp_zero_page_alloc", "thp_zero_page_alloc_failed", "vma_lock_abort", "vma_lock_miss",
	"vma_lock_retry", "vma_lock_success", "workingset_activate_anon", "workingset_activate_file",
	"workingset_nodes", "workingset_refault_anon", "workingset_refault_file", "workingset_restore_anon",
	"workingset_restore_file",
};
static const char *const pressure_keys[] = {
	"cpu_some_ns", "cpu_full_ns", "io_some_ns", "io_full_ns", "memory_some_ns", "memory_full_ns",
};

/* All the pairs of a key and a value in one field of a packet of system counters make one event. */
static const struct keyed_counters {
	uint32_t field;
	const char *event;
	const char *const *keys;
	size_t key_count;
} keyed_counters[] = {
	{ 1, "meminfo", meminfo_keys, COUNT_OF(meminfo_keys) },
	{ 2, "vmstat", vmstat_keys, COUNT_OF(vmstat_keys) },
	{ 14, "pressure", pressure_keys, COUNT_OF(pressure_keys) },
};

/* Each such message makes an event. The field 0 is the packet's data itself. The values are as in typed_events.h. */
static const struct listed_counters {
	enum packet_field kind;
	uint32_t field;
	const char *event, *values;
} listed_counters[] = {
	{ PACKET_SYSTEM_COUNTERS, 0, "proc_stat", "4=forks:U irqs:U 7=softirqs:U" },
	{ PACKET_SYSTEM_COUNTERS, 3, "cpu_times",
	  "cpu_id:u user_ns:U nice_ns:U system_ns:U idle_ns:U iowait_ns:U irq_ns:U softirq_ns:U steal_ns:U" },
	{ PACKET_SYSTEM_COUNTERS, 6, "irq_count", "irq:i count:U" },
	{ PACKET_SYSTEM_COUNTERS, 8, "softirq_count", "vec:i count:U" },
	{ PACKET_SYSTEM_COUNTERS, 10, "devfreq", "name:s khz:U" },
	{ PACKET_SYSTEM_COUNTERS, 13, "diskstats",
	  "name:s read_sectors:U read_ms:U write_sectors:U write_ms:U discard_sectors:U discard_ms:U flushes:U flush_ms:U" },
	{ PACKET_SYSTEM_COUNTERS, 15, "thermal_zone", "name:s temp:U type:s" },
	{ PACKET_PROCESS_COUNTERS, 1, "process_stats",
	  "tgid:i vm_size_kb:U vm_rss_kb:U rss_anon_kb:U rss_file_kb:U rss_shmem_kb:U vm_swap_kb:U vm_locked_kb:U "
	  "vm_hwm_kb:U oom_score_adj:I" },
	{ PACKET_BATTERY, 0, "battery", "charge_uah:I percent:r current_ua:I average_current_ua:I name:s energy_uwh:I voltage_uv:I" },
};
// clang-format on

enum { PAIR_KEY = 1, PAIR_VALUE = 2, CPU_FREQUENCIES = 11 };

static void take_keyed(struct perfetto *perfetto, const struct keyed_counters *counters, struct slice message,
		       const struct row_origin *origin)
{
	struct made_rows *rows = &perfetto->made_rows;

	wire_each(pair, message) {
		uint64_t key = pair.number == counters->field ? wire_number(pair.bytes, PAIR_KEY) : 0;

		if (key && key <= counters->key_count)
			made_row_number(rows, slice_of(counters->keys[key - 1]), FORM_UINT64,
					wire_number(pair.bytes, PAIR_VALUE));
	}
	if (rows->fields.count)
		made_row_add(perfetto, SHAPE_OF_COUNTERS, counters->event, origin);
}

static uint64_t double_of_float(uint32_t bits)
{
	uint64_t wide_bits;
	float narrow;

	memcpy(&narrow, &bits, sizeof(narrow));
	double wide = narrow;

	memcpy(&wide_bits, &wide, sizeof(wide_bits));
	return wide_bits;
}

/* A poll leaves out the values that have not changed, so an event has only the fields that its message has. */
static void take_listed(struct perfetto *perfetto, const struct listed_counters *counters, struct slice message,
			struct row_origin origin)
{
	struct made_rows *rows = &perfetto->made_rows;
	struct typed_field listed = { 0 };

	for (struct slice rest = slice_of(counters->values); typed_field_next(&rest, &listed);) {
		struct wire_field field = wire_find(message, listed.number);

		if (!field.number)
			continue;
		if (listed.form == FORM_STRING)
			made_row_string(rows, listed.name, field.bytes);
		else
			made_row_number(rows, listed.name, listed.form,
					listed.form == FORM_REAL ? double_of_float((uint32_t)field.value)
								 : field.value);
		if (slice_is(listed.name, "tgid"))
			origin.task = MAX((int32_t)field.value, TASK_UNKNOWN);
	}
	if (rows->fields.count)
		made_row_add(perfetto, SHAPE_OF_COUNTERS, counters->event, &origin);
}

static void take_frequencies(struct perfetto *perfetto, struct slice message, const struct row_origin *origin)
{
	uint64_t cpu = 0;

	wire_each(field, message) {
		if (field.number != CPU_FREQUENCIES || field.type != WIRE_VARINT)
			continue;
		made_row_number(&perfetto->made_rows, slice_of("cpu_id"), FORM_UINT32, cpu++);
		made_row_number(&perfetto->made_rows, slice_of("khz"), FORM_UINT64, field.value);
		made_row_add(perfetto, SHAPE_OF_COUNTERS, "cpufreq", origin);
	}
}

void counters_take(struct perfetto *perfetto, const struct packet *packet, const struct row_origin *origin)
{
	if (packet->kind == PACKET_SYSTEM_COUNTERS) {
		for (size_t i = 0; i < COUNT_OF(keyed_counters); i++)
			take_keyed(perfetto, &keyed_counters[i], packet->data, origin);
		take_frequencies(perfetto, packet->data, origin);
	}
	for (size_t i = 0; i < COUNT_OF(listed_counters); i++) {
		const struct listed_counters *counters = &listed_counters[i];

		if (counters->kind != packet->kind)
			continue;
		if (!counters->field)
			take_listed(perfetto, counters, packet->data, *origin);
		wire_each(field, packet->data)
			if (field.number == counters->field)
				take_listed(perfetto, counters, field.bytes, *origin);
	}
}
