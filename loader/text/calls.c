#include "loader/text/calls.h"

#include "base/text/number.h"

/*
 * A key is a hash of the buffer, an owner, and either a depth or one of these: the count of losses so far, the task
 * that a CPU runs, and the count of open calls. A value that was never stored is UNKNOWN.
 */
enum { UNKNOWN = 0, LOSSES = UINT32_MAX, RUNNING = UINT32_MAX - 1, OPEN_CALLS = UINT32_MAX - 2 };

struct remembered {
	uint64_t value;
	const struct chunk *known_to;
};

static struct remembered *slot(struct call_memory *memory, uint64_t key)
{
	uint32_t number = idmap_add(&memory->keys, key);

	if (number == memory->values.count)
		vec_push(memory->values, (struct remembered){ .value = UNKNOWN });
	return &memory->values.at[number];
}

static void remember(struct call_memory *memory, uint64_t key, uint64_t value)
{
	*slot(memory, key) = (struct remembered){ value, memory->current_chunk };
}

static uint64_t recall(struct call_memory *memory, uint64_t key)
{
	struct remembered *remembered = slot(memory, key);

	if (memory->current_chunk && remembered->known_to != memory->current_chunk && remembered->value != UNKNOWN)
		vec_push(memory->current_chunk->carried_calls, (struct carried_call){ key, remembered->value });
	remembered->known_to = memory->current_chunk;
	return remembered->value;
}

void call_memory_load(struct call_memory *memory, const struct chunk *chunk)
{
	idmap_clear(&memory->keys);
	memory->values.count = 0;
	memory->is_task_inferred = false;
	vec_each(carried_call, chunk->carried_calls)
		remember(memory, carried_call->key, carried_call->value);
}

void call_memory_free(struct call_memory *memory)
{
	idmap_free(&memory->keys);
	vec_free(memory->values);
	text_free(&memory->event_text);
}

static uint64_t key_of(const struct text_line *line, uint64_t whose, uint32_t what)
{
	return hash_mixed(hash_mixed(slice_hash(line->buffer), whose), what);
}

void calls_follow(struct call_memory *memory, struct text_line *line)
{
	if (!memory->functions)
		return;
	bool tells_task = line->task != TASK_UNKNOWN;

	if (line->kind == LINE_TASK_CHANGE)
		remember(memory, key_of(line, line->cpu, RUNNING), (uint64_t)(line->task - TASK_UNKNOWN));
	else if (line->kind != LINE_GRAPH)
		remember(memory, key_of(line, 0, LOSSES), recall(memory, key_of(line, 0, LOSSES)) + 1);
	else if (!tells_task)
		line->task = (int32_t)((int64_t)recall(memory, key_of(line, line->cpu, RUNNING)) + TASK_UNKNOWN);
	memory->is_task_inferred = line->kind == LINE_GRAPH && !tells_task && line->task != TASK_UNKNOWN;
}

/* The count of losses is part of the key, as after a loss another call may be open at the same depth. */
static uint64_t key_of_call(const struct text_line *line, int32_t task, uint64_t losses, uint32_t depth)
{
	uint64_t thread = task > 0 ? (uint64_t)task : (uint64_t)(line->cpu + 1) << 32 | (uint32_t)task;

	return key_of(line, hash_mixed(thread, losses), depth);
}

/* Where the indentation is lost, the braces tell the depth. */
static uint32_t follow_depth(struct call_memory *memory, const struct text_line *line, const struct graph_line *graph)
{
	if (LIKELY(!graph->is_squeezed) || !memory->functions)
		return graph->depth;
	uint64_t key = key_of_call(line, line->task, recall(memory, key_of(line, 0, LOSSES)), OPEN_CALLS);
	uint32_t depth = (uint32_t)recall(memory, key);

	depth -= depth && graph->step == GRAPH_CLOSES;
	remember(memory, key, depth + (graph->step == GRAPH_OPENS));
	return depth;
}

/*
 * Returns the function that the line opens or closes. The kernel leaves the name out of a brace if the function is the
 * last that opened on the CPU at that depth. That tells it where the call opened before its task was known.
 */
static struct slice follow_function(struct call_memory *memory, const struct text_line *line,
				    const struct graph_line *graph, uint32_t depth)
{
	if (!memory->functions || graph->step == GRAPH_LEAF)
		return graph->function;
	uint64_t losses = recall(memory, key_of(line, 0, LOSSES));
	uint64_t key = key_of_call(line, line->task, losses, depth);
	uint64_t open = graph->function.len ? UNKNOWN : recall(memory, key);
	/* IDMAP_ABSENT + 1 is UNKNOWN. */
	uint64_t opened =
		graph->step == GRAPH_OPENS ? string_table_find(memory->functions, graph->function) + 1 : UNKNOWN;

	remember(memory, key, opened);
	if (memory->is_task_inferred) {
		uint64_t key_on_cpu = key_of_call(line, TASK_UNKNOWN, losses, depth);

		if (open == UNKNOWN && !graph->function.len)
			open = recall(memory, key_on_cpu);
		remember(memory, key_on_cpu, opened);
	}
	return open == UNKNOWN ? graph->function : memory->functions->all.at[open - 1];
}

static void add_part(struct text *out, const char *before, struct slice part, const char *after)
{
	if (!part.len)
		return;
	text_string(out, before);
	text_add(out, part);
	text_string(out, after);
}

/* The kernel spells out the result of a function that returns a bool. */
static struct slice result_as_number(struct slice result)
{
	if (slice_is(result, "true"))
		return slice_of("1");
	return slice_is(result, "false") ? slice_of("0") : result;
}

/* The text follows the print formats of funcgraph_entry and funcgraph_exit, and adds whatever else the line says. */
void calls_make_event(struct call_memory *memory, const struct text_line *line, const struct graph_line *graph,
		      bool is_entry, struct parsed_event *parsed)
{
	uint32_t depth = follow_depth(memory, line, graph);
	struct slice function = follow_function(memory, line, graph, depth);
	struct text *out = &memory->event_text;

	/* The serial pass needs only what is remembered. */
	if (memory->current_chunk)
		return;
	out->len = 0;
	text_string(out, is_entry ? "--> " : "<-- ");
	text_add(out, function.len ? function : slice_of("?"));
	text_string(out, " (");
	text_unsigned(out, depth);
	text_char(out, ')');
	if (!is_entry && graph->duration >= 0) {
		text_char(out, ' ');
		text_signed(out, graph->duration);
		text_string(out, " ns");
	}
	if (is_entry) {
		add_part(out, " <-", graph->caller, "");
		add_part(out, " (", graph->arguments, ")");
	} else {
		add_part(out, " retval=", result_as_number(graph->result), "");
	}
	parsed_event_begin_known(parsed, is_entry ? KNOWN_GRAPH_ENTRY : KNOWN_GRAPH_EXIT, text_slice(out));
}
