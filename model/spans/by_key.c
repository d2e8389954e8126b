#include "model/spans/by_key.h"

#include "model/batch.h"
#include "model/spans/gaps.h"

enum { NO_OPENING = UINT32_MAX, LEAST_TO_SWEEP = 256 };

struct opening {
	struct half half;
	uint32_t outer; /* that it nests in */
	bool is_open;
};

struct joiner {
	struct trace *trace;
	const struct pair_sink *sink;
	const struct progress *progress;
	struct idmap keys;
	VEC(uint32_t) innermost; /* by key */
	VEC(struct opening) openings;
	size_t open_count;
};

static struct pair pair_of(const struct half *begin, const struct half *end)
{
	return (struct pair){ begin->position, end->position, PART_UNKNOWN, .task = begin->task,
			      begin->label,    end->cpu,      end->source };
}

static const struct buffer *buffer_at(const struct trace *trace, const struct position *position)
{
	return recording_stream(trace->recording, position->stream)->buffer;
}

/* Files that are opened together are taken to share a time line, but one file's instances say what theirs are. */
static bool has_one_clock(const struct trace *trace, const struct pair *pair)
{
	const struct buffer *a = buffer_at(trace, &pair->begin), *b = buffer_at(trace, &pair->end);

	return a == b ||
	       (a->is_in_ticks == b->is_in_ticks && (a->source != b->source || strcmp(a->clock, b->clock) == 0));
}

static void set_apart(const struct joiner *joiner, struct pair pair, enum doubt doubt)
{
	joiner->sink->set_apart(joiner->sink->context, &pair, doubt);
}

static void open_half(struct joiner *joiner, const struct half *half)
{
	uint32_t key = idmap_add(&joiner->keys, half->key);

	if (key == joiner->innermost.count)
		vec_push(joiner->innermost, NO_OPENING);
	vec_push(joiner->openings, (struct opening){ *half, joiner->innermost.at[key], true });
	joiner->innermost.at[key] = (uint32_t)joiner->openings.count - 1;
	joiner->open_count++;
}

/* NULL if none is open. */
static const struct half *close_innermost(struct joiner *joiner, uint64_t key)
{
	uint32_t number = idmap_find(&joiner->keys, key);

	if (number == IDMAP_ABSENT || joiner->innermost.at[number] == NO_OPENING)
		return NULL;
	struct opening *opening = &joiner->openings.at[joiner->innermost.at[number]];

	joiner->innermost.at[number] = opening->outer;
	joiner->open_count--;
	opening->is_open = false;
	return &opening->half;
}

/* Forget the closed ones, and their keys. With @gives_up, the open ones are to have no end. */
static void sweep(struct joiner *joiner, bool gives_up)
{
	size_t count = joiner->openings.count;

	idmap_clear(&joiner->keys);
	joiner->innermost.count = joiner->openings.count = joiner->open_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct opening opening = joiner->openings.at[i];

		if (opening.is_open && gives_up)
			set_apart(joiner, pair_of(&opening.half, &opening.half), DOUBT_NO_END);
		else if (opening.is_open)
			open_half(joiner, &opening.half);
	}
}

static void take_half(struct joiner *joiner, const struct half *half)
{
	const struct half *begin =
		half->role == HALF_BEGINS || half->role == HALF_ENDS ? close_innermost(joiner, half->key) : NULL;
	struct pair pair = pair_of(begin ? begin : half, half);

	if (half->role == HALF_LOSS) {
		gaps_add_mark(joiner->sink->gaps, joiner->trace, &half->position, half->cpu);
	} else if (half->role != HALF_ENDS) {
		if (begin)
			set_apart(joiner, pair_of(begin, begin), DOUBT_NO_END);
		if (joiner->openings.count > 2 * joiner->open_count + LEAST_TO_SWEEP)
			sweep(joiner, false);
		open_half(joiner, half);
	} else if (!begin || !has_one_clock(joiner->trace, &pair)) {
		set_apart(joiner, pair, begin ? DOUBT_CROSSES_GAP : DOUBT_NO_BEGINNING);
	} else {
		joiner->sink->take(joiner->sink->context, &pair, true);
	}
}

static void read_halves(const void *reader, struct scribe *scribe, const struct row *row, int64_t previous_time,
			struct text *out)
{
	struct half *room = (struct half *)text_room(out, 2 * sizeof(*room));

	(void)previous_time;
	out->len += half_reader_read(reader, scribe, row, room) * sizeof(*room);
}

static bool join_slice(void *context, struct span text, double progress)
{
	struct joiner *joiner = context;

	for (size_t i = 0; i < text.len / sizeof(struct half); i++)
		take_half(joiner, (const struct half *)text.at + i);
	return !joiner->progress->report || joiner->progress->report(joiner->progress->context, progress);
}

bool pair_by_key(const struct half_reader *reader, const struct pair_sink *sink, const struct progress *progress)
{
	struct joiner joiner = { reader->trace, sink, progress };
	bool is_done = batch_run(&(struct batch){
		reader->trace, reader->selection, POSITION_START, POSITION_END, PRINT_ONE_LINE, read_halves, reader,
		.is_background = progress->is_background, .consume = join_slice, .consume_context = &joiner });

	sweep(&joiner, true);
	idmap_free(&joiner.keys);
	vec_free(joiner.innermost);
	vec_free(joiner.openings);
	return is_done;
}

static bool find_beginning(const struct half_reader *reader, struct scribe *scribe, const struct half *end,
			   int64_t deadline, struct pair *pair)
{
	SCOPED(merge) merge = merge_start(reader->trace, reader->selection, end->position, BACKWARD, deadline);
	struct half halves[2];
	struct row row;

	for (size_t depth = 0; clock_now() < deadline && merge_next(&merge, &row) == MERGE_ROW;) {
		for (size_t i = half_reader_read(reader, scribe, &row, halves); i-- > 0;) {
			if (halves[i].role == HALF_LOSS)
				return false;
			if (halves[i].key != end->key)
				continue;
			if (halves[i].role != HALF_ENDS && !depth) {
				*pair = pair_of(&halves[i], end);
				return has_one_clock(reader->trace, pair);
			}
			if (halves[i].role == HALF_BEGINS)
				return false;
			depth = halves[i].role == HALF_ENDS ? depth + 1 : depth - 1;
		}
	}
	return false;
}

bool pair_by_looking_back(const struct half_reader *reader, const struct position *end, int64_t deadline,
			  struct pair *pair)
{
	SCOPED(held_row) held = trace_row(reader->trace, end);
	struct scribe *scribe = scribe_borrow(reader->trace, PRINT_ONE_LINE);
	struct half halves[2];
	bool is_found = filter_judge_type(reader->types, held.row.type->number) != VERDICT_NO &&
			half_reader_read(reader, scribe, &held.row, halves) && halves[0].role == HALF_ENDS &&
			find_beginning(reader, scribe, &halves[0], deadline, pair);

	scribe_return(scribe);
	return is_found;
}
