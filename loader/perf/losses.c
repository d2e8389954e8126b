#include "loader/perf/losses.h"

#include <limits.h>

#include "base/clock.h"
#include "loader/perf/scan.h"

enum { SMALLEST_BUFFER = 4096 };

/* A dump is what one CPU's overwrite buffer held when perf read it. Its newest record comes first. */
struct dump {
	uint16_t cpu;
	uint64_t size;
	int64_t newest, oldest;
	int64_t previous_end;	  /* the newest time of the dump before, or 0 */
	struct perf_block *block; /* of its oldest sample, whose time @oldest is; NULL if it has none */
};

/* In this interval a CPU's records are missing, perhaps including side-band ones. */
struct lost_interval {
	int64_t from, to;
	bool is_counted; /* the recorder's totals say which events lost them */
};

/* The result is valid until the next call. */
static struct cpu_progress *progress_of(struct losses *losses, uint16_t cpu)
{
	uint32_t number = idmap_add(&losses->cpu_numbers, cpu);

	if (number == losses->cpus.count)
		vec_push(losses->cpus, (struct cpu_progress){ .cpu = cpu });
	return &losses->cpus.at[number];
}

static int64_t earlier_of(int64_t time, int64_t other_or_zero)
{
	return other_or_zero ? MIN(time, other_or_zero) : time;
}

/*
 * perf copies its ring buffers in turn, and a burst is the records of one turn. If records do not name their CPU, any
 * burst that ended lately may have been the last from the buffer that lost records, so the interval starts at the
 * earliest of those ends.
 */
static void add_lost_interval(struct losses *losses, const struct cpu_progress *progress, int64_t to, bool is_counted)
{
	int64_t from = progress->latest;

	for (size_t i = 0; progress->cpu == CPU_UNKNOWN && i < COUNT_OF(losses->burst_ends); i++)
		from = earlier_of(from, losses->burst_ends[i]);
	vec_push(losses->intervals, (struct lost_interval){ .from = from, .to = to, .is_counted = is_counted });
}

static void end_round(struct losses *losses)
{
	losses->burst_ends[1] = earlier_of(progress_of(losses, CPU_UNKNOWN)->latest, losses->burst_ends[0]);
	losses->burst_ends[0] = 0;
}

static struct perf_gap_row damage_gap_row(const struct error *cause, uint16_t cpu, int64_t moment, bool is_repeat)
{
	return (struct perf_gap_row){ .moment = moment, .cpu = cpu, .damage = cause, .is_repeat = is_repeat };
}

static struct perf_gap_row next_gap_row_of_gap(struct losses *losses, uint16_t cpu, int64_t moment)
{
	bool is_repeat = losses->is_gap_reported;

	losses->is_gap_reported = true;
	return damage_gap_row(losses->gap, cpu, moment, is_repeat);
}

/*
 * Returns the CPU whose buffer the event with this id writes to. That is of no use unless the samples name theirs too.
 */
static uint16_t cpu_of_id(const struct perf *perf, uint64_t id)
{
	uint32_t number = idmap_find(&perf->ids, id);

	return perf->has_cpus && number != IDMAP_ABSENT ? perf->cpu_of_id.at[number] : CPU_UNKNOWN;
}

static struct perf_gap_row loss_gap_row(uint16_t cpu, int64_t moment, uint64_t lost, uint64_t offset)
{
	return (struct perf_gap_row){
		.moment = moment, .cpu = cpu, .lost = lost > INT64_MAX ? COUNT_UNKNOWN : (int64_t)lost, .offset = offset
	};
}

static void add_loss(struct losses *losses, struct perf_gap_row gap_row)
{
	progress_of(losses, gap_row.cpu)->lost_in_records += (uint64_t)MAX(gap_row.lost, 0);
	block_splitter_gap_row(losses->splitter, NULL, gap_row);
}

/*
 * The kernel writes a LOST record together with the first record that fits again, so @next is from the same buffer.
 * Some kernels read the clock for that record first, which makes the LOST record's own time a little late. If @next is
 * much earlier, it is unrelated: simpleperf has moved the LOST record.
 */
static void place_overflow(struct losses *losses, const struct record_place *next)
{
	struct perf_gap_row gap_row = losses->overflow;
	const struct block_splitter *splitter = losses->splitter;

	if (!losses->has_overflow)
		return;
	losses->has_overflow = false;
	if (next && (gap_row.cpu == CPU_UNKNOWN || gap_row.cpu == next->cpu)) {
		gap_row.cpu = next->cpu;
		if (gap_row.moment <= 0 || (next->time < gap_row.moment && gap_row.moment - next->time <= MILLISECOND))
			gap_row.moment = next->time;
	}
	if (gap_row.moment <= 0)
		gap_row.moment = next_moment(splitter->perf, splitter->moment, NO_TIME);
	add_lost_interval(losses, progress_of(losses, gap_row.cpu), gap_row.moment, true);
	add_loss(losses, gap_row);
}

static void take_overflow(struct losses *losses, const struct perf_record *record, const struct perf_stamp *stamp,
			  uint64_t offset)
{
	const struct perf *perf = losses->splitter->perf;
	uint16_t cpu = stamp->cpu != CPU_UNKNOWN ? stamp->cpu : cpu_of_id(perf, record_u64(perf, record, 8));

	place_overflow(losses, NULL);
	losses->overflow = loss_gap_row(cpu, stamp->time, record_u64(perf, record, 16), offset);
	losses->has_overflow = true;
}

static bool writes_side_band(const struct perf_attr *attr)
{
	return attr_has(attr, FLAG_MMAP) || attr_has(attr, FLAG_COMM);
}

/*
 * A LOST_SAMPLES record with no time is perf's total for one event on one CPU, which overlaps what LOST records report.
 */
static void take_lost_samples(struct losses *losses, const struct perf_record *record, const struct perf_stamp *stamp,
			      uint64_t offset)
{
	const struct perf *perf = losses->splitter->perf;
	uint64_t lost = record_u64(perf, record, 8), id = record_id(perf, record);

	if (record->misc & MISC_DROPPED_BY_FILTER)
		return;
	if (stamp->time > 0) {
		add_loss(losses, loss_gap_row(stamp->cpu, stamp->time, lost, offset));
		return;
	}
	progress_of(losses, cpu_of_id(perf, id))->lost_in_totals += lost;
	losses->totals_include_side_band |= lost && (!id || !stamp->attr || writes_side_band(stamp->attr));
}

/* Takes a record from an overwrite buffer, and keeps track of the dump that it is in. */
static void take_backward(struct losses *losses, const struct perf_record *record, struct cpu_progress *progress,
			  int64_t time)
{
	struct dump *dump = progress->dump ? &losses->dumps.at[progress->dump - 1] : NULL;
	bool has_cpu = progress->cpu != CPU_UNKNOWN;

	/* With no CPU to go by, a step forward in time is all that shows where the next buffer begins. */
	if (!dump || time > (has_cpu ? dump->newest : dump->oldest)) {
		struct dump next = { .cpu = progress->cpu,
				     .newest = time,
				     .oldest = time,
				     .previous_end = dump && has_cpu ? dump->newest : 0 };

		vec_push(losses->dumps, next);
		progress->dump = losses->dumps.count;
		dump = vec_last(losses->dumps);
	}
	dump->size += record->bytes.len;
	if (record->type == RECORD_SAMPLE && (!dump->block || time <= dump->oldest)) {
		dump->block = losses->splitter->open[USE_EVENT];
		dump->oldest = time;
	} else if (!dump->block) {
		dump->oldest = MIN(dump->oldest, time);
	}
	losses->latest_dump = progress->dump;
}

/* Takes a record from an ordinary buffer. A CPU's first sample after a gap brings that CPU's gap row. */
static void take_forward(struct losses *losses, const struct perf_record *record, struct cpu_progress *progress,
			 int64_t time)
{
	bool begins_burst = progress->cpu == CPU_UNKNOWN && time < progress->latest;

	if (progress->gaps_handled != losses->gap_count) {
		/* The gap row waits for a sample, as side-band rows are usually hidden. */
		if (record->type != RECORD_SAMPLE)
			return;
		progress->gaps_handled = losses->gap_count;
		add_lost_interval(losses, progress, MAX(time, progress->latest), false);
		block_splitter_gap_row(losses->splitter, NULL, next_gap_row_of_gap(losses, progress->cpu, time));
		/* Time has stepped back, so the gap reaches from one buffer's records into another's. */
		if (begins_burst)
			block_splitter_gap_row(losses->splitter, NULL,
					       next_gap_row_of_gap(losses, CPU_UNKNOWN, progress->latest));
	}
	if (begins_burst)
		losses->burst_ends[0] = earlier_of(progress->latest, losses->burst_ends[0]);
	progress->latest = time;
	if (!losses->splitter->perf->is_backward)
		losses->fast_path_cpu = progress;
}

/* An export of trnav's says exactly where each gap row goes. Returns false if the record is not such a one. */
static bool take_exported_gap_row(struct losses *losses, const struct perf_record *record, uint64_t offset)
{
	struct block_splitter *splitter = losses->splitter;
	const struct perf_block *open = splitter->open[USE_EVENT];
	struct perf_gap_row gap_row;

	if (!cut_read_gap_row(splitter->perf, record, &gap_row))
		return false;
	gap_row.offset = offset;
	if (!splitter->perf->has_time)
		gap_row.moment = next_moment(splitter->perf, splitter->moment, NO_TIME);
	/* In the same block it would come before the sample of its time. An export is not staged, so this cannot fail.
	 */
	if (open && open->file && open->latest == gap_row.moment && !splitter->is_staging)
		block_splitter_cut(splitter, &(struct error){ 0 });
	block_splitter_gap_row(splitter, NULL, gap_row);
	return true;
}

void losses_take_slow_path(struct losses *losses, const struct perf_record *record, uint64_t offset)
{
	const struct perf *perf = losses->splitter->perf;

	losses->fast_path_cpu = NULL;
	if (record->type == RECORD_FINISHED_ROUND)
		end_round(losses);
	if (record->type >= RECORD_FIRST_OF_TOOL || take_exported_gap_row(losses, record, offset))
		return;
	struct perf_stamp stamp = record_stamp(perf, record);
	struct record_place place = { .time = perf->has_time ? stamp.time : losses->splitter->moment,
				      .cpu = stamp.cpu };

	if (record->type == RECORD_LOST) {
		take_overflow(losses, record, &stamp, offset);
		return;
	}
	if (record->type == RECORD_LOST_SAMPLES) {
		take_lost_samples(losses, record, &stamp, offset);
		return;
	}
	/* A record that perf synthesises has no time, and was in no ring buffer. */
	if (place.time <= 0)
		return;
	/* An export is in time order, however it was recorded. */
	bool is_backward =
		!perf->cut.is_read && (stamp.attr ? attr_has(stamp.attr, FLAG_WRITE_BACKWARD) : perf->is_backward);

	place_overflow(losses, &place);
	if (is_backward)
		losses->largest_record = MAX(losses->largest_record, record->bytes.len);
	if (place.cpu == CPU_UNKNOWN && perf->has_cpus && record->type != RECORD_SAMPLE) {
		losses->unplaced_bytes += is_backward ? record->bytes.len : 0;
		return;
	}
	struct cpu_progress *progress = progress_of(losses, place.cpu);

	progress->has_records = true;
	(is_backward ? take_backward : take_forward)(losses, record, progress, place.time);
}

static void report_pending_gap(struct losses *losses)
{
	if (losses->gap && !losses->is_gap_reported)
		block_splitter_gap_row(losses->splitter, NULL,
				       next_gap_row_of_gap(losses, CPU_UNKNOWN, losses->splitter->moment));
}

void losses_add_gap(struct losses *losses, const struct error *cause)
{
	losses->fast_path_cpu = NULL;
	place_overflow(losses, NULL);
	report_pending_gap(losses);
	losses->gap = block_splitter_keep_cause(losses->splitter, cause);
	losses->is_gap_reported = false;
	losses->gap_count++;
	if (!losses->latest_dump)
		return;
	/* In a dump, what is skipped is older than the record before it. */
	const struct dump *dump = &losses->dumps.at[losses->latest_dump - 1];

	block_splitter_gap_row(losses->splitter, dump->block, next_gap_row_of_gap(losses, dump->cpu, dump->oldest));
	vec_push(losses->intervals, (struct lost_interval){ .from = 0, .to = dump->oldest });
}

/* The doubt is also kept for an export, whose own gap rows would not lead to the same. */
static void doubt_mappings(struct perf *perf, int64_t from, int64_t to)
{
	mappings_add_loss(&perf->mappings, from, to);
	pthread_mutex_lock(&perf->lock);
	vec_push(perf->doubts, (struct mapping_doubt){ .from = from, .to = to });
	pthread_mutex_unlock(&perf->lock);
}

static void forget_doubts(struct perf *perf)
{
	mappings_forget_losses(&perf->mappings);
	pthread_mutex_lock(&perf->lock);
	perf->doubts.count = 0;
	pthread_mutex_unlock(&perf->lock);
}

void losses_warn_mappings(struct losses *losses)
{
	for (; losses->intervals_told < losses->intervals.count; losses->intervals_told++) {
		const struct lost_interval *interval = &losses->intervals.at[losses->intervals_told];

		doubt_mappings(losses->splitter->perf, interval->from, interval->to);
	}
}

/*
 * Nothing says whether an overwrite buffer has wrapped. But if it has, its dump fills it, less one record that was
 * partly overwritten. All the buffers have one size, a power of two, which is inferred from the largest dump.
 */
static uint64_t least_size_if_wrapped(const struct losses *losses)
{
	uint64_t capacity = SMALLEST_BUFFER;
	uint64_t unseen = losses->largest_record + PATH_MAX + losses->unplaced_bytes;

	vec_each(dump, losses->dumps)
		while (dump->cpu != CPU_UNKNOWN && capacity < dump->size)
			capacity *= 2;
	return capacity - MIN(capacity, unseen);
}

void losses_end_file(struct losses *losses, bool has_fault)
{
	/* Damage makes a dump smaller, so then any dump may have wrapped. */
	uint64_t least = has_fault || losses->gap_count || losses->is_cut_off ? 0 : least_size_if_wrapped(losses);

	place_overflow(losses, NULL);
	report_pending_gap(losses);
	vec_each(dump, losses->dumps) {
		if (dump->size < least && dump->cpu != CPU_UNKNOWN)
			continue;
		block_splitter_gap_row(losses->splitter, dump->block,
				       loss_gap_row(dump->cpu, dump->oldest, UINT64_MAX, NO_OFFSET));
		vec_push(losses->intervals,
			 (struct lost_interval){ .from = dump->previous_end < dump->oldest ? dump->previous_end : 0,
						 .to = dump->oldest });
	}
}

/* At the end of the recording, every CPU that lacks its last records gets a gap row. */
struct recording_end {
	struct perf *perf;
	struct block_splitter *splitter; /* of the file that reaches furthest */
	int64_t moment;
	struct losses all;	   /* its CPUs are the sums of those of all the files */
	const struct error *fault; /* any one of the faults */
};

static void recording_end_free(struct recording_end *end)
{
	losses_free(&end->all);
}

static void add_up(struct recording_end *end, const struct losses *part)
{
	vec_each(progress, part->cpus) {
		struct cpu_progress *sum = progress_of(&end->all, progress->cpu);

		sum->has_records |= progress->has_records;
		sum->latest = MAX(sum->latest, progress->latest);
		sum->lost_in_records += progress->lost_in_records;
		sum->lost_in_totals += progress->lost_in_totals;
	}
	vec_each(interval, part->intervals)
		vec_push(end->all.intervals, *interval);
	end->all.totals_include_side_band |= part->totals_include_side_band;
}

static void end_cpu(struct recording_end *end, const struct cpu_progress *progress, struct perf_gap_row gap_row)
{
	block_splitter_gap_row(end->splitter, NULL, gap_row);
	add_lost_interval(&end->all, progress, INT64_MAX, !gap_row.damage);
}

static void add_end_of_file_gap_rows(struct recording_end *end, struct perf_input *input)
{
	static const struct error cut_off = { .is_set = true, .offset = NO_OFFSET, .text = "the recording ends early" };
	const struct losses *losses = &input->losses;
	const struct error *fault = losses->is_cut_off ? &cut_off : NULL;
	bool is_reported = !input->fault.is_set;

	if (input->fault.is_set)
		fault = block_splitter_keep_cause(&input->splitter, &input->fault);
	if (fault || losses->gap)
		end->fault = fault ? fault : losses->gap;
	vec_each(progress, losses->cpus) {
		if (!progress->has_records || (!fault && progress->gaps_handled == losses->gap_count))
			continue;
		end_cpu(end, progress, damage_gap_row(end->fault, progress->cpu, end->moment, is_reported));
		is_reported = true;
	}
	if (!is_reported)
		block_splitter_gap_row(end->splitter, NULL, damage_gap_row(fault, CPU_UNKNOWN, end->moment, false));
}

static void add_gap_row_if_silent(struct recording_end *end, uint16_t cpu)
{
	struct cpu_progress *progress = progress_of(&end->all, cpu);

	if (progress->has_records || cpu == CPU_UNKNOWN)
		return;
	progress->has_records = true;
	end_cpu(end, progress, damage_gap_row(end->fault, cpu, end->moment, true));
}

/* A CPU with no records at all may have had them all in what is damaged or missing. */
static void add_silent_cpu_gap_rows(struct recording_end *end)
{
	const struct perf *perf = end->perf;

	vec_each(cpu, perf->cpu_of_id)
		add_gap_row_if_silent(end, *cpu);
	for (unsigned cpu = 0; !perf->buffer_count && cpu < perf->source->cpu_count; cpu++)
		add_gap_row_if_silent(end, (uint16_t)cpu);
}

static uint64_t unreported_count(const struct cpu_progress *progress)
{
	return progress->lost_in_totals - MIN(progress->lost_in_totals, progress->lost_in_records);
}

/* The count cannot be split between CPUs, but any of them may lack its last records. */
static void add_unreported_loss_of_any_cpu(struct recording_end *end, uint64_t lost)
{
	struct perf_gap_row gap_row = loss_gap_row(CPU_UNKNOWN, end->moment, lost, NO_OFFSET);

	block_splitter_gap_row(end->splitter, NULL, gap_row);
	gap_row.lost = COUNT_UNKNOWN;
	gap_row.is_repeat = true;
	vec_each(progress, end->all.cpus) {
		if (!progress->has_records)
			continue;
		add_lost_interval(&end->all, progress, INT64_MAX, true);
		gap_row.cpu = progress->cpu;
		if (gap_row.cpu != CPU_UNKNOWN)
			block_splitter_gap_row(end->splitter, NULL, gap_row);
	}
}

/* perf's totals can reveal losses at the very end, for which the kernel never got to write a LOST record. */
static void add_unreported_losses(struct recording_end *end, const struct cpu_progress *whole)
{
	const struct cpu_progress *unplaced = progress_of(&end->all, CPU_UNKNOWN);

	if (unplaced->lost_in_records || unplaced->lost_in_totals) {
		if (unreported_count(whole))
			add_unreported_loss_of_any_cpu(end, unreported_count(whole));
		return;
	}
	vec_each(progress, end->all.cpus)
		if (unreported_count(progress))
			end_cpu(end, progress,
				loss_gap_row(progress->cpu, end->moment, unreported_count(progress), NO_OFFSET));
}

/* Do the totals show that all the lost records were of events that write no side band? */
static bool overflows_spare_side_band(const struct recording_end *end, const struct cpu_progress *whole)
{
	bool knows_writer = false;

	vec_each(attr, end->perf->attrs)
		knows_writer |= writes_side_band(attr);
	return knows_writer && !end->all.totals_include_side_band && whole->lost_in_totals >= whole->lost_in_records;
}

void losses_conclude(struct perf *perf)
{
	SCOPED(recording_end) end = { .perf = perf, .splitter = &perf->inputs.at[0]->splitter };
	struct cpu_progress whole = { 0 };

	vec_each(input, perf->inputs) {
		add_up(&end, &(*input)->losses);
		if ((*input)->splitter.latest >= end.splitter->latest)
			end.splitter = &(*input)->splitter;
	}
	vec_each(progress, end.all.cpus) {
		whole.lost_in_records += progress->lost_in_records;
		whole.lost_in_totals += progress->lost_in_totals;
	}
	end.moment = next_moment(perf, end.splitter->latest, NO_TIME);
	add_unreported_losses(&end, &whole);
	vec_each(input, perf->inputs)
		add_end_of_file_gap_rows(&end, *input);
	if (perf->missing_file.is_set)
		end.fault = &perf->missing_file;
	if (end.fault && perf->has_cpus)
		add_silent_cpu_gap_rows(&end);
	block_splitter_publish_last_gap_rows(end.splitter);

	bool is_spared = overflows_spare_side_band(&end, &whole);

	forget_doubts(perf);
	vec_each(doubt, perf->cut.doubts)
		doubt_mappings(perf, doubt->from, doubt->to);
	vec_each(interval, end.all.intervals)
		if (!(interval->is_counted && is_spared))
			doubt_mappings(perf, interval->from, interval->to);
}

void losses_free(struct losses *losses)
{
	idmap_free(&losses->cpu_numbers);
	vec_free(losses->cpus);
	vec_free(losses->dumps);
	vec_free(losses->intervals);
}
