/*
 * Applies a selection's rule to one block, with as little decoding as will do. The filter is asked about each key of
 * the block's dictionary, and the answers are spread over the rows that have those keys. Only the rows whose key gives
 * MATCH_MAYBE are decoded and asked one by one.
 */
#include "base/clock.h"
#include "base/threads/per_thread.h"
#include "model/coverage/losses.h"
#include "model/filter/selection.h"

/* What a key says about all its rows. These are bits, so that scan_keys() can look for any one of them. */
enum { KEY_MATCHES = 1, KEY_NEEDS_ROW = 2, KEY_FOLLOWS_OWNER = 4 };

enum { ROWS_BETWEEN_CHECKS = 4 };

struct workspace {
	VEC(uint8_t) key_matches;		     /* for each key */
	VEC(uint64_t) matches, undecided, followers; /* bitmaps of rows */
};

static void release_workspace(struct workspace *work)
{
	vec_free(work->key_matches);
	vec_free(work->matches);
	vec_free(work->undecided);
	vec_free(work->followers);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct block_filter {
	struct trace *trace;
	const struct selection_rule *rule;
	struct block *block;
	const struct summary *summary;
	struct workspace *work;
	struct formatter *formatter;
	size_t words;
	struct filter_deadline *deadline;
};

static struct subject block_subject(const struct block_filter *filtering)
{
	struct block *block = filtering->block;
	const struct summary *summary = filtering->summary;

	return (struct subject){
		.formatter = filtering->formatter,
		.stream = block->stream,
		.summary = summary,
		.earliest = summary->earliest,
		.latest = summary->latest,
		.position = { .time = block_first_order(block),
			      .stream = block->stream->number,
			      .block = block->number,
			      .row = 0 },
		.last_order = block_last_order(block),
	};
}

static uint8_t filter_key(const struct block_filter *filtering, struct subject *subject, const struct key *key)
{
	const struct filter *filter = filtering->rule->filter;
	const struct event_type *type = recording_type(filtering->trace->recording, key->type);
	enum match match = filter ? filter_evaluate_type(filter, key->type) : MATCH_YES;
	uint8_t follows = 0;

	if (type_number_is_gap_row(key->type) || filtering->rule->gap_rows == GAP_ROWS_ONLY)
		return 0;
	if (UNLIKELY(type_is_stack(type)) && filter && filtering->rule->stacks_follow_owners &&
	    !filter_names_stacks(filter)) {
		follows = KEY_FOLLOWS_OWNER;
		if (!filter_reads_text(filter))
			return follows;
	}
	if (match == MATCH_MAYBE) {
		subject->type = type;
		subject->cpu = key->cpu;
		subject->task = block_resolve_task(filtering->block, key->task);
		match = filter_evaluate(filter, subject);
	}
	if (match == MATCH_YES)
		return follows | KEY_MATCHES;
	return match == MATCH_MAYBE ? follows | KEY_NEEDS_ROW : follows;
}

static inline __attribute__((always_inline)) void scan_keys_of_size(const struct block_filter *filtering,
								    uint32_t key_size, uint8_t wanted, uint64_t *bitmap)
{
	struct summary summary = { .keys = filtering->summary->keys, .key_size = key_size };
	const uint8_t *matches = filtering->work->key_matches.at;
	size_t rows = filtering->summary->row_count;

	for (size_t word = 0; word < filtering->words; word++) {
		uint8_t flags[64] = { 0 };
		uint64_t bits = 0;

		for (size_t i = 0; i < MIN(rows - word * 64, 64); i++)
			flags[i] = matches[summary_key(&summary, word * 64 + i)];
		/* The multiplication gathers one bit from each of eight bytes. */
		for (size_t i = 0; i < 64; i += 8)
			bits |= ((load_u64(flags + i, HOST_IS_BIG_ENDIAN) >> __builtin_ctz(wanted) &
				  0x0101010101010101) *
					 0x0102040810204080 >>
				 56)
				<< i;
		bitmap[word] = bits;
	}
}

/* Sets the bit of each row whose key has the @wanted bit. @present has the bits that any key has. */
static void scan_keys(const struct block_filter *filtering, uint8_t present, uint8_t wanted, uint64_t *bitmap)
{
	if (!(present & wanted))
		memset(bitmap, 0, filtering->words * sizeof(*bitmap));
	else if (filtering->summary->key_size == 1)
		scan_keys_of_size(filtering, 1, wanted, bitmap);
	else if (filtering->summary->key_size == 2)
		scan_keys_of_size(filtering, 2, wanted, bitmap);
	else
		scan_keys_of_size(filtering, 4, wanted, bitmap);
}

static bool bit_at(const uint64_t *bitmap, size_t row)
{
	return bitmap[row / 64] >> row % 64 & 1;
}

static void set_bit(uint64_t *bitmap, size_t row, bool value)
{
	bitmap[row / 64] = (bitmap[row / 64] & ~(UINT64_C(1) << row % 64)) | (uint64_t)value << row % 64;
}

static bool runs_out(struct filter_deadline *deadline)
{
	deadline->has_run_out |=
		*deadline->is_cancelled || (deadline->time != NO_DEADLINE && clock_now() >= deadline->time);
	return deadline->has_run_out;
}

/* Asks the filter about each row of @within that its key left undecided. The block is decoded only if there is one. */
static void filter_rows(const struct block_filter *filtering, const struct row_bitmap *within)
{
	struct cached_block *cached = NULL;
	int64_t floor = block_floor(filtering->block);
	unsigned evaluated = 0;

	for (size_t word = 0; word < filtering->words && !filtering->deadline->has_run_out; word++) {
		for (uint64_t left = filtering->work->undecided.at[word] &
				     (within == &row_bitmap_all ? UINT64_MAX : within->bits[word]);
		     left; left &= left - 1) {
			uint32_t index = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(left);

			if (++evaluated % ROWS_BETWEEN_CHECKS == 0 && runs_out(filtering->deadline))
				break;
			if (!cached)
				cached = cache_get(&filtering->trace->cache, filtering->block);
			struct row row = row_in_block(filtering->block, floor, &cached->events, index);

			if (filter_matches(filtering->rule->filter, filtering->formatter, &row))
				set_bit(filtering->work->matches.at, index, true);
		}
	}
	if (cached)
		cache_put(&filtering->trace->cache, cached);
}

enum { MOST_STACKS_OF_ONE_EVENT = 16 }; /* options and triggers can each add some */

/* A stack is shown if its owner, the event before it on its CPU, matches. The owner may be in an earlier block. */
static bool owner_matches(const struct block_filter *filtering, uint32_t stack)
{
	struct position at = {
		.time = 0, .stream = filtering->block->stream->number, .block = filtering->block->number, .row = stack
	};

	for (int stacks = 0; stacks <= MOST_STACKS_OF_ONE_EVENT && trace_step_on_cpu(filtering->trace, &at, BACKWARD);
	     stacks++) {
		if (type_is_stack(recording_type(filtering->trace->recording, trace_key(filtering->trace, &at)->type)))
			continue;
		if (at.block == filtering->block->number)
			return bit_at(filtering->work->matches.at, at.row);
		SCOPED(held_row) owner = trace_row(filtering->trace, &at);

		return !owner.row.gap_row && filter_matches(filtering->rule->filter, filtering->formatter, &owner.row);
	}
	return false;
}

static void follow_owners(const struct block_filter *filtering)
{
	for (uint32_t row = 0; row < filtering->summary->row_count; row++)
		if (bit_at(filtering->work->followers.at, row) && owner_matches(filtering, row))
			set_bit(filtering->work->matches.at, row, true);
}

static bool rules_out(const struct block_filter *filtering, uint16_t cpu, int64_t earliest, int64_t latest)
{
	struct subject subject = block_subject(filtering);

	subject.cpu = cpu;
	subject.earliest = earliest;
	subject.latest = latest;
	return filter_evaluate(filtering->rule->filter, &subject) ==
	       (filtering->rule->is_inverted ? MATCH_YES : MATCH_NO);
}

/* The missing events may have been at any time in the stretch that the gap row stands for. */
static bool keeps_gap_row(const struct block_filter *filtering, const struct gap_row *gap_row)
{
	const struct selection_rule *rule = filtering->rule;

	if (rule->gap_rows != GAP_ROWS_KEPT || !rule->filter)
		return rule->gap_rows != GAP_ROWS_DROPPED;
	if (rules_out(filtering, gap_row->cpu, INT64_MIN, INT64_MAX))
		return false;
	if (gap_row->time == NO_TIME || !rules_out(filtering, gap_row->cpu, gap_row->time, gap_row->time))
		return true;
	if (!filtering->block->stream->source->is_scanned) {
		filtering->formatter->has_met_provisional = true;
		return true;
	}
	struct gap stretch = loss_of_gap_row(filtering->trace, filtering->block, gap_row).stretch;

	return !rules_out(filtering, gap_row->cpu, MIN(position_after_time(stretch.from.time).time, gap_row->time),
			  stretch.to.time);
}

/* Makes the result from the workspace's matches. Returns NULL if a name or a task that it used may yet change. */
static const struct row_bitmap *collect(const struct block_filter *filtering, const struct row_bitmap *within)
{
	const struct summary *summary = filtering->summary;
	uint64_t *bits = filtering->work->matches.at;
	uint32_t rows = 0;

	for (size_t word = 0; filtering->rule->is_inverted && word < filtering->words; word++)
		bits[word] = ~bits[word];
	bits[filtering->words - 1] &= UINT64_MAX >> (filtering->words * 64 - summary->row_count);
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		set_bit(bits, summary->gap_rows[i].row, keeps_gap_row(filtering, &summary->gap_rows[i]));
	for (size_t word = 0; word < filtering->words; word++) {
		bits[word] &= within == &row_bitmap_all ? UINT64_MAX : within->bits[word];
		rows += (uint32_t)__builtin_popcountll(bits[word]);
	}
	if (filtering->formatter->has_met_provisional)
		return NULL;
	if (!rows || rows == summary->row_count)
		return rows ? &row_bitmap_all : &row_bitmap_none;
	struct row_bitmap *selected = memory_resize(NULL, 1, sizeof(*selected) + filtering->words * sizeof(*bits));

	*selected = (struct row_bitmap){ .rows = rows, .events = rows };
	memcpy(selected->bits, bits, filtering->words * sizeof(*bits));
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		selected->events -= bit_at(bits, summary->gap_rows[i].row);
	return selected;
}

static const struct row_bitmap *filter_with_formatter(const struct block_filter *filtering,
						      const struct row_bitmap *within)
{
	const struct summary *summary = filtering->summary;
	struct workspace *work = filtering->work;
	struct subject subject = block_subject(filtering);
	uint8_t some = 0, every = UINT8_MAX;

	vec_reserve(work->key_matches, summary->key_count);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		work->key_matches.at[i] = filter_key(filtering, &subject, &summary->dictionary[i]);
		some |= work->key_matches.at[i];
		every &= work->key_matches.at[i];
	}
	if (filtering->formatter->has_met_provisional)
		return NULL;
	/* If all the keys agree, the answer needs no bitmap. */
	if (!summary->gap_row_count && (!some || (every & KEY_MATCHES)) &&
	    (!some != filtering->rule->is_inverted || within == &row_bitmap_all))
		return !some != filtering->rule->is_inverted ? &row_bitmap_none : &row_bitmap_all;

	vec_reserve(work->matches, filtering->words);
	vec_reserve(work->undecided, filtering->words);
	vec_reserve(work->followers, filtering->words);
	scan_keys(filtering, some, KEY_MATCHES, work->matches.at);
	if (some & KEY_NEEDS_ROW) {
		scan_keys(filtering, some, KEY_NEEDS_ROW, work->undecided.at);
		/* A stack needs the answer for its owner, even if an earlier filter has hidden the owner. */
		filter_rows(filtering, some & KEY_FOLLOWS_OWNER ? &row_bitmap_all : within);
	}
	if (filtering->deadline->has_run_out)
		return NULL;
	if (some & KEY_FOLLOWS_OWNER) {
		scan_keys(filtering, some, KEY_FOLLOWS_OWNER, work->followers.at);
		follow_owners(filtering);
	}
	return collect(filtering, within);
}

const struct row_bitmap *filter_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				      const struct row_bitmap *within, struct filter_deadline *deadline)
{
	if (within == &row_bitmap_none || !block_summary(block)->row_count)
		return &row_bitmap_none;
	/* An address gets its name from mappings that may be anywhere in the file. */
	if (!block->stream->source->is_scanned && rule->filter &&
	    (filter_reads_text(rule->filter) || filter_names_stacks(rule->filter)))
		return NULL;
	const struct summary *summary = block_summary(block);
	struct block_filter filtering = { .trace = trace,
					  .rule = rule,
					  .block = block,
					  .summary = summary,
					  .work = thread_workspace(),
					  .formatter = formatter_borrow(trace, PRINT_ONE_LINE),
					  .words = (summary->row_count + 63) / 64,
					  .deadline = deadline };
	const struct row_bitmap *selected = filter_with_formatter(&filtering, within);

	formatter_return(filtering.formatter);
	return selected;
}
