#include "model/syscalls/raw_calls.h"

#include "model/syscalls/numbers.h"

enum { SHOWS_64_BITS = 1, SHOWS_32_BITS = 2 };

/* A search for signs goes through at most this many more blocks in each direction. */
enum { FURTHEST_BLOCKS = 3 };

/* One entry or exit of the task. */
struct call_edge {
	const struct syscall_type *bound;
	uint32_t row;
	int64_t number;
	bool has_returned_zero;
	unsigned signs;
};

/* A walk through one task's calls, away from a row. */
struct sign_walk {
	struct trace *trace;
	int32_t task;
	int direction;
	struct call_edge edge; /* the last that it has passed */
	unsigned signs;
	bool is_over;
};

/* Are they as the kernel records them? Elements read any other layout, but slowly. */
static inline bool has_plain_registers(const struct field *array, struct slice payload)
{
	return array->kind == FIELD_ARRAY && array->place == PLACE_FIXED &&
	       array->size == (uint32_t)MOST_SYSCALL_ARGUMENTS * array->element_size &&
	       (size_t)array->offset + array->size <= payload.len;
}

static inline uint64_t plain_register(const struct field *array, struct slice payload, size_t index)
{
	const char *at = payload.at + array->offset;

	if (LIKELY(array->element_size == sizeof(uint64_t)))
		return load_u64(at + index * sizeof(uint64_t), array->swap);
	return load_unsigned(at + index * array->element_size, array->element_size, array->swap);
}

unsigned raw_call_registers(const struct syscall_type *bound, struct slice payload,
			    uint64_t registers[MOST_SYSCALL_ARGUMENTS])
{
	const struct field *array = bound->registers;
	unsigned count = 0;

	if (LIKELY(has_plain_registers(array, payload))) {
		for (; count < MOST_SYSCALL_ARGUMENTS; count++)
			registers[count] = plain_register(array, payload, count);
		return count;
	}
	while (count < MOST_SYSCALL_ARGUMENTS && field_integer(bound->slots[count], payload, &registers[count]))
		count++;
	return count;
}

static inline const struct syscall *call_in(struct trace *trace, enum syscall_table table, const struct call_edge *edge)
{
	return syscall_numbered(trace, edge->bound->source, table, edge->number);
}

static inline unsigned signs_of_entry(const struct syscall_type *bound, struct slice payload)
{
	uint64_t registers[MOST_SYSCALL_ARGUMENTS], all_bits = 0;
	unsigned count = raw_call_registers(bound, payload, registers);

	for (unsigned i = 0; i < count; i++)
		all_bits |= registers[i];
	if (LIKELY(argument_shows_64_bits(all_bits)))
		return SHOWS_64_BITS;
	for (unsigned i = 0; i < count; i++)
		if (argument_shows_32_bits(registers[i]))
			return SHOWS_32_BITS;
	return 0;
}

/* On x86-64, write() has the number of a 32-bit program's exit(), from which nothing returns. */
static inline unsigned signs_of_exit(struct trace *trace, const struct call_edge *edge, uint64_t result)
{
	if ((int64_t)result > 0 && argument_shows_64_bits(result))
		return SHOWS_64_BITS;
	bool is_only_native = call_in(trace, SYSCALLS_COMPAT, edge)->never_returns &&
			      !call_in(trace, SYSCALLS_NATIVE, edge)->never_returns;

	return is_only_native ? SHOWS_64_BITS : 0;
}

/* Returns false if the row is no raw call. */
static inline bool read_edge(struct trace *trace, const struct events *events, uint32_t row, struct call_edge *edge)
{
	const struct event *event = &events->rows.at[row];
	const struct syscall_type *bound = syscall_type_of(trace, recording_type(trace->recording, event->type));
	uint64_t number, result;

	if (!bound->number)
		return false;
	struct slice payload = events_payload(events, event);

	if (!field_integer(bound->number, payload, &number))
		return false;
	*edge = (struct call_edge){ .bound = bound, .row = row, .number = (int32_t)number };
	if (bound->role == SYSCALL_ENTRY) {
		edge->signs = bound->has_either_table ? signs_of_entry(bound, payload) : 0;
	} else if (field_integer(bound->result, payload, &result)) {
		edge->has_returned_zero = !result;
		edge->signs = bound->has_either_table ? signs_of_exit(trace, edge, result) : 0;
	}
	return true;
}

/* Finds the task's nearest call from @row on, in that @direction. */
static inline bool find_edge(struct trace *trace, const struct events *events, int32_t task, int64_t row, int direction,
			     struct call_edge *edge)
{
	for (; row >= 0 && row < (int64_t)events->rows.count; row += direction)
		if (events->rows.at[row].task == task && read_edge(trace, events, (uint32_t)row, edge))
			return true;
	return false;
}

static bool is_entry(const struct call_edge *edge)
{
	return edge->bound->role == SYSCALL_ENTRY;
}

static bool may_be_exec(struct trace *trace, const struct call_edge *edge)
{
	return call_in(trace, SYSCALLS_NATIVE, edge)->is_exec ||
	       (!(edge->signs & SHOWS_64_BITS) && call_in(trace, SYSCALLS_COMPAT, edge)->is_exec);
}

/* May the task have become another program between these two? Often only one end of an exec is on this CPU. */
static bool may_exec_between(struct trace *trace, const struct call_edge *earlier, const struct call_edge *later)
{
	if (is_entry(earlier) && !is_entry(later) && earlier->number == later->number)
		return later->has_returned_zero && may_be_exec(trace, earlier);
	return (is_entry(earlier) && may_be_exec(trace, earlier)) ||
	       (later->has_returned_zero && may_be_exec(trace, later));
}

/* On x86, an exec returns under the new program's number for it. */
static bool execs_32_bits(struct trace *trace, const struct call_edge *earlier, const struct call_edge *later)
{
	return is_entry(earlier) && may_be_exec(trace, earlier) && later->has_returned_zero &&
	       earlier->number != later->number && call_in(trace, SYSCALLS_COMPAT, later)->is_exec;
}

/* The walk is over at an exec, and at a sign of 64 bits, which is certain. */
static void walk_rows(struct sign_walk *walk, const struct events *events, int64_t row)
{
	struct call_edge next;

	while (!walk->is_over && find_edge(walk->trace, events, walk->task, row, walk->direction, &next)) {
		bool is_back = walk->direction < 0;

		if (may_exec_between(walk->trace, is_back ? &next : &walk->edge, is_back ? &walk->edge : &next)) {
			if (is_back && execs_32_bits(walk->trace, &next, &walk->edge))
				walk->signs |= SHOWS_32_BITS;
			walk->is_over = true;
			return;
		}
		walk->signs |= next.signs;
		walk->is_over = next.signs & SHOWS_64_BITS;
		if (!walk->is_over)
			walk->edge = next;
		row = (int64_t)next.row + walk->direction;
	}
}

static bool has_task(struct block *block, int32_t task)
{
	const struct summary *summary = block_summary(block);

	for (uint32_t i = 0; i < summary->key_count; i++)
		if (summary->dictionary[i].task == task)
			return true;
	return false;
}

static void walk_blocks(struct sign_walk *walk, const struct block *from)
{
	int64_t number = from->number;

	for (int i = 0; i < FURTHEST_BLOCKS && !walk->is_over && !walk->signs; i++) {
		number += walk->direction;
		struct block *block = number < 0 ? NULL : stream_find_block(from->stream, (uint32_t)number);

		if (!block)
			return;
		if (!has_task(block, walk->task))
			continue;
		struct cached_block *cached = cache_get(&walk->trace->cache, block);

		walk_rows(walk, &cached->events, walk->direction < 0 ? (int64_t)cached->events.rows.count - 1 : 0);
		cache_put(&walk->trace->cache, cached);
	}
}

/* The result is the same for each of the task's calls in the rows that it names. */
static struct abi_guess guess_abi(struct trace *trace, const struct block *block, const struct row *row,
				  const struct call_edge *edge)
{
	struct sign_walk back = { .trace = trace, .task = row->event->task, .direction = -1, .edge = *edge };
	struct sign_walk ahead = { .trace = trace, .task = row->event->task, .direction = 1, .edge = *edge };

	walk_rows(&back, row->events, (int64_t)edge->row - 1);
	walk_rows(&ahead, row->events, (int64_t)edge->row + 1);
	struct abi_guess guess = {
		.block = block, .task = back.task, .first_row = back.edge.row, .last_row = ahead.edge.row
	};

	if (!(edge->signs | back.signs | ahead.signs)) {
		walk_blocks(&back, block);
		walk_blocks(&ahead, block);
	}
	unsigned signs = edge->signs | back.signs | ahead.signs;

	/* Between two signs of 64 bits, a sign of 32 is only a number that looks like an address. */
	if (signs == SHOWS_64_BITS || (back.signs & ahead.signs & SHOWS_64_BITS))
		guess.verdict = GUESS_NATIVE;
	else
		guess.verdict = signs == SHOWS_32_BITS ? GUESS_COMPAT : GUESS_DOUBTFUL;
	return guess;
}

static struct abi_guess recall_abi(struct formatter *formatter, const struct row *row, const struct call_edge *edge)
{
	const struct block *block = trace_block(formatter->trace, &row->position);
	int32_t task = row->event->task;
	struct abi_guess *kept = &formatter->abi_guesses[(uint32_t)task % ABI_GUESS_COUNT];

	if (kept->block == block && kept->task == task && edge->row >= kept->first_row && edge->row <= kept->last_row)
		return *kept;
	bool is_final = recording_is_scanned(formatter->trace->recording);
	struct abi_guess guess = guess_abi(formatter->trace, block, row, edge);

	if (is_final)
		*kept = guess;
	formatter->has_met_provisional |= !is_final;
	return guess;
}

static struct raw_call call_of_edge(struct formatter *formatter, const struct row *row, const struct call_edge *edge)
{
	struct trace *trace = formatter->trace;
	struct raw_call raw = { .number = edge->number };

	if (LIKELY(!edge->bound->has_either_table || (edge->signs & SHOWS_64_BITS))) {
		raw.call = call_in(trace, edge->bound->table, edge);
		return raw;
	}
	struct abi_guess guess = recall_abi(formatter, row, edge);
	const struct syscall *native = call_in(trace, SYSCALLS_NATIVE, edge);

	/* Except on x86, the exec that starts a 32-bit program returns under its 64-bit number. */
	if (guess.verdict == GUESS_COMPAT && edge->has_returned_zero && native->is_exec)
		guess.verdict = GUESS_DOUBTFUL;
	raw.call = guess.verdict == GUESS_COMPAT ? call_in(trace, SYSCALLS_COMPAT, edge) : native;
	raw.is_doubtful = guess.verdict == GUESS_DOUBTFUL && native->name.len &&
			  !slice_equal(native->name, call_in(trace, SYSCALLS_COMPAT, edge)->name);
	return raw;
}

static struct raw_call call_of_exit(struct formatter *formatter, const struct row *row, const struct call_edge *edge)
{
	struct call_edge entry;

	/* An exit has the name of its entry, if that is in sight. */
	if (find_edge(formatter->trace, row->events, row->event->task, (int64_t)edge->row - 1, -1, &entry) &&
	    is_entry(&entry)) {
		struct raw_call entered = call_of_edge(formatter, row, &entry);

		if (LIKELY(entry.number == edge->number) || entered.call->is_sigreturn)
			return entered;
	}
	return call_of_edge(formatter, row, edge);
}

struct raw_call raw_call_of(struct formatter *formatter, const struct row *row, const struct syscall_type *bound)
{
	struct call_edge edge;

	if (UNLIKELY(!read_edge(formatter->trace, row->events, row->position.row, &edge)))
		return (struct raw_call){ .call = NULL };
	struct raw_call raw = (bound->role == SYSCALL_EXIT ? call_of_exit : call_of_edge)(formatter, row, &edge);

	if (UNLIKELY(!raw.call->name.len))
		formatter->has_met_provisional |= !syscall_names_are_final(formatter->trace);
	return raw;
}
