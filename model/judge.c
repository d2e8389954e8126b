#include "model/judge.h"

#include "base/clock.h"
#include "base/per_thread.h"
#include "model/coverage/losses.h"

/* What a key says about all its rows. Bits, so that a scan can pick any of them out. */
enum { KEY_MATCHES = 1, KEY_NEEDS_ROW = 2, KEY_FOLLOWS_OWNER = 4 };

enum { ROWS_BETWEEN_CHECKS = 4 };

struct workspace {
	VEC(uint8_t) verdicts;			     /* for each key */
	VEC(uint64_t) matches, undecided, followers; /* bitmaps of rows */
};

static void release_workspace(struct workspace *work)
{
	vec_free(work->verdicts);
	vec_free(work->matches);
	vec_free(work->undecided);
	vec_free(work->followers);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct judge {
	struct trace *trace;
	const struct selection_rule *rule;
	struct block *block;
	const struct summary *summary;
	struct workspace *work;
	struct scribe *scribe;
	size_t words;
	struct patience *patience;
};

static struct subject block_subject(const struct judge *judge)
{
	struct block *block = judge->block;
	const struct summary *summary = judge->summary;

	return (struct subject){
		.scribe = judge->scribe,
		.stream = block->stream,
		.summary = summary,
		.earliest = summary->earliest,
		.latest = summary->latest,
		.position = { block_first_order(block), block->stream->number, block->number, 0 },
		.last_order = block_last_order(block),
	};
}

static uint8_t judge_key(const struct judge *judge, struct subject *subject, const struct key *key)
{
	const struct filter *filter = judge->rule->filter;
	const struct event_type *type = recording_type(judge->trace->recording, key->type);
	enum verdict verdict = filter ? filter_judge_type(filter, key->type) : VERDICT_YES;
	uint8_t follows = 0;

	if (type_number_is_mark(key->type) || judge->rule->marks == MARKS_ONLY)
		return 0;
	if (UNLIKELY(type_is_stack(type)) && filter && judge->rule->stacks_follow_owners &&
	    !filter_names_stacks(filter)) {
		follows = KEY_FOLLOWS_OWNER;
		if (!filter_reads_text(filter))
			return follows;
	}
	if (verdict == VERDICT_MAYBE) {
		subject->type = type;
		subject->cpu = key->cpu;
		subject->task = block_resolve_task(judge->block, key->task);
		verdict = filter_judge(filter, subject);
	}
	return follows | (verdict == VERDICT_YES ? KEY_MATCHES : verdict == VERDICT_MAYBE ? KEY_NEEDS_ROW : 0);
}

static inline __attribute__((always_inline)) void scan_keys_of_size(const struct judge *judge, uint32_t key_size,
								    uint8_t wanted, uint64_t *bitmap)
{
	struct summary summary = { .keys = judge->summary->keys, .key_size = key_size };
	const uint8_t *verdicts = judge->work->verdicts.at;
	size_t rows = judge->summary->row_count;

	for (size_t word = 0; word < judge->words; word++) {
		uint8_t flags[64] = { 0 };
		uint64_t bits = 0;

		for (size_t i = 0; i < MIN(rows - word * 64, 64); i++)
			flags[i] = verdicts[summary_key(&summary, word * 64 + i)];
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

/* Set the bit of each row whose key has the @wanted verdict; @present holds all the verdicts that occur. */
static void scan_keys(const struct judge *judge, uint8_t present, uint8_t wanted, uint64_t *bitmap)
{
	if (!(present & wanted))
		memset(bitmap, 0, judge->words * sizeof(*bitmap));
	else if (judge->summary->key_size == 1)
		scan_keys_of_size(judge, 1, wanted, bitmap);
	else if (judge->summary->key_size == 2)
		scan_keys_of_size(judge, 2, wanted, bitmap);
	else
		scan_keys_of_size(judge, 4, wanted, bitmap);
}

static bool bit_at(const uint64_t *bitmap, size_t row)
{
	return bitmap[row / 64] >> row % 64 & 1;
}

static void set_bit(uint64_t *bitmap, size_t row, bool value)
{
	bitmap[row / 64] = (bitmap[row / 64] & ~(UINT64_C(1) << row % 64)) | (uint64_t)value << row % 64;
}

static bool runs_out(struct patience *patience)
{
	patience->has_run_out |=
		*patience->is_called_off || (patience->deadline != NO_DEADLINE && clock_now() >= patience->deadline);
	return patience->has_run_out;
}

static void judge_rows(const struct judge *judge, const struct picks *within)
{
	struct cached_block *cached = NULL;
	int64_t floor = block_floor(judge->block);
	unsigned judged = 0;

	for (size_t word = 0; word < judge->words && !judge->patience->has_run_out; word++) {
		for (uint64_t left =
			     judge->work->undecided.at[word] & (within == &picks_all ? UINT64_MAX : within->bits[word]);
		     left; left &= left - 1) {
			uint32_t index = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(left);

			if (++judged % ROWS_BETWEEN_CHECKS == 0 && runs_out(judge->patience))
				break;
			if (!cached)
				cached = cache_get(&judge->trace->cache, judge->block);
			struct row row = row_in_block(judge->block, floor, &cached->events, index);

			if (filter_matches(judge->rule->filter, judge->scribe, &row))
				set_bit(judge->work->matches.at, index, true);
		}
	}
	if (cached)
		cache_put(&judge->trace->cache, cached);
}

enum { MOST_STACKS_OF_ONE_EVENT = 16 }; /* options and triggers can each add some */

/* A stack's event may be in an earlier block. */
static bool owner_matches(const struct judge *judge, uint32_t stack)
{
	struct position at = { 0, judge->block->stream->number, judge->block->number, stack };

	for (int stacks = 0; stacks <= MOST_STACKS_OF_ONE_EVENT && trace_step_on_cpu(judge->trace, &at, BACKWARD);
	     stacks++) {
		if (type_is_stack(recording_type(judge->trace->recording, trace_key(judge->trace, &at)->type)))
			continue;
		if (at.block == judge->block->number)
			return bit_at(judge->work->matches.at, at.row);
		SCOPED(held_row) owner = trace_row(judge->trace, &at);

		return !owner.row.mark && filter_matches(judge->rule->filter, judge->scribe, &owner.row);
	}
	return false;
}

static void follow_owners(const struct judge *judge)
{
	for (uint32_t row = 0; row < judge->summary->row_count; row++)
		if (bit_at(judge->work->followers.at, row) && owner_matches(judge, row))
			set_bit(judge->work->matches.at, row, true);
}

static bool rules_out(const struct judge *judge, uint16_t cpu, int64_t earliest, int64_t latest)
{
	struct subject subject = block_subject(judge);

	subject.cpu = cpu;
	subject.earliest = earliest;
	subject.latest = latest;
	return filter_judge(judge->rule->filter, &subject) == (judge->rule->is_inverted ? VERDICT_YES : VERDICT_NO);
}

/* The missing events may have been at any time in the stretch that the mark stands for. */
static bool keeps_mark(const struct judge *judge, const struct mark *mark)
{
	const struct selection_rule *rule = judge->rule;

	if (rule->marks != MARKS_KEPT || !rule->filter)
		return rule->marks != MARKS_DROPPED;
	if (rules_out(judge, mark->cpu, INT64_MIN, INT64_MAX))
		return false;
	if (mark->time == NO_TIME || !rules_out(judge, mark->cpu, mark->time, mark->time))
		return true;
	if (!judge->block->stream->source->is_scanned) {
		judge->scribe->has_met_provisional = true;
		return true;
	}
	struct gap stretch = loss_of_mark(judge->trace, judge->block, mark).stretch;

	return !rules_out(judge, mark->cpu, MIN(position_after_time(stretch.from.time).time, mark->time),
			  stretch.to.time);
}

static const struct picks *collect(const struct judge *judge, const struct picks *within)
{
	const struct summary *summary = judge->summary;
	uint64_t *bits = judge->work->matches.at;
	uint32_t rows = 0;

	for (size_t word = 0; judge->rule->is_inverted && word < judge->words; word++)
		bits[word] = ~bits[word];
	bits[judge->words - 1] &= UINT64_MAX >> (judge->words * 64 - summary->row_count);
	for (uint32_t i = 0; i < summary->mark_count; i++)
		set_bit(bits, summary->marks[i].row, keeps_mark(judge, &summary->marks[i]));
	for (size_t word = 0; word < judge->words; word++) {
		bits[word] &= within == &picks_all ? UINT64_MAX : within->bits[word];
		rows += (uint32_t)__builtin_popcountll(bits[word]);
	}
	if (judge->scribe->has_met_provisional)
		return NULL;
	if (!rows || rows == summary->row_count)
		return rows ? &picks_all : &picks_none;
	struct picks *picks = memory_resize(NULL, 1, sizeof(*picks) + judge->words * sizeof(*bits));

	*picks = (struct picks){ rows, rows };
	memcpy(picks->bits, bits, judge->words * sizeof(*bits));
	for (uint32_t i = 0; i < summary->mark_count; i++)
		picks->events -= bit_at(bits, summary->marks[i].row);
	return picks;
}

static const struct picks *judge_with_scribe(const struct judge *judge, const struct picks *within)
{
	const struct summary *summary = judge->summary;
	struct workspace *work = judge->work;
	struct subject subject = block_subject(judge);
	uint8_t some = 0, every = UINT8_MAX;

	vec_reserve(work->verdicts, summary->key_count);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		work->verdicts.at[i] = judge_key(judge, &subject, &summary->dictionary[i]);
		some |= work->verdicts.at[i];
		every &= work->verdicts.at[i];
	}
	if (judge->scribe->has_met_provisional)
		return NULL;
	if (!summary->mark_count && (!some || (every & KEY_MATCHES)) &&
	    (!some != judge->rule->is_inverted || within == &picks_all))
		return !some != judge->rule->is_inverted ? &picks_none : &picks_all;

	vec_reserve(work->matches, judge->words);
	vec_reserve(work->undecided, judge->words);
	vec_reserve(work->followers, judge->words);
	scan_keys(judge, some, KEY_MATCHES, work->matches.at);
	if (some & KEY_NEEDS_ROW) {
		scan_keys(judge, some, KEY_NEEDS_ROW, work->undecided.at);
		/* A stack that is shown needs its owner judged, even if an earlier filter has hidden that. */
		judge_rows(judge, some & KEY_FOLLOWS_OWNER ? &picks_all : within);
	}
	if (judge->patience->has_run_out)
		return NULL;
	if (some & KEY_FOLLOWS_OWNER) {
		scan_keys(judge, some, KEY_FOLLOWS_OWNER, work->followers.at);
		follow_owners(judge);
	}
	return collect(judge, within);
}

const struct picks *judge_block(struct trace *trace, const struct selection_rule *rule, struct block *block,
				const struct picks *within, struct patience *patience)
{
	if (within == &picks_none || !block_summary(block)->row_count)
		return &picks_none;
	/* An address gets its name from mappings that may be anywhere in the file. */
	if (!block->stream->source->is_scanned && rule->filter &&
	    (filter_reads_text(rule->filter) || filter_names_stacks(rule->filter)))
		return NULL;
	const struct summary *summary = block_summary(block);
	struct judge judge = { trace,
			       rule,
			       block,
			       summary,
			       thread_workspace(),
			       scribe_borrow(trace, PRINT_ONE_LINE),
			       (summary->row_count + 63) / 64,
			       patience };
	const struct picks *picks = judge_with_scribe(&judge, within);

	scribe_return(judge.scribe);
	return picks;
}
