#include "loader/text/tracers.h"

#include "base/containers/string_table.h"
#include "base/text/tokens.h"
#include "loader/recording.h"
#include "loader/text/forms.h"

/* A cgroup, or the columns of the classic layout, may come between the device and the action. */
enum { MOST_WORDS_BEFORE_ACTION = 4, SECOND_DIGITS = 9 };

/* The blk tracer's actions are those of the block events. The option `verbose` spells them out. */
static const struct blk_action {
	const char *letter, *word, *event;
} blk_actions[] = {
	{ "Q", "queue", "block_bio_queue" },
	{ "G", "getrq", "block_getrq" },
	{ "I", "insert", "block_rq_insert" },
	{ "D", "issue", "block_rq_issue" },
	{ "C", "complete", "block_rq_complete" },
	{ "R", "requeue", "block_rq_requeue" },
	{ "M", "backmerge", "block_bio_backmerge" },
	{ "F", "frontmerge", "block_bio_frontmerge" },
	{ "S", "sleeprq", "block_sleeprq" },
	{ "B", "bounce", "block_bio_bounce" },
	{ "A", "remap", "block_bio_remap" },
	{ "X", "split", "block_split" },
	{ "P", "plug", "block_plug" },
	{ "U", "unplug_io", "block_unplug" },
	{ "UT", "unplug_timer", "block_unplug" },
	{ "m", "message", "block_message" },
};

static bool eat_device(struct slice *text)
{
	uint64_t number;

	return eat_decimal(text, &number) && eat(text, ',') && eat_decimal(text, &number) && eat_spaces(text);
}

static const struct blk_action *take_blk_action(struct slice *text)
{
	struct slice word = take_word(text);

	eat_spaces(text);
	for (const struct blk_action *action = blk_actions; action < blk_actions + COUNT_OF(blk_actions); action++)
		if (slice_is(word, action->letter) || slice_is(word, action->word))
			return action;
	return NULL;
}

static bool begin_if_it_matches(struct parsed_event *parsed, enum known_id id, struct slice body)
{
	parsed_event_begin_known(parsed, id, body);
	return forms_match(parsed);
}

static bool begin_blk(struct parsed_event *parsed, struct slice body)
{
	const struct blk_action *action = NULL;
	struct slice rest = body;

	if (!eat_device(&rest))
		return false;
	for (int skipped = 0; !action && skipped <= MOST_WORDS_BEFORE_ACTION; skipped++)
		action = take_blk_action(&rest);
	if (!action)
		return false;
	struct slice name = slice_of(action->event);

	return begin_if_it_matches(parsed, (enum known_id)(known_by_name(name, slice_hash(name)) - known_events), body);
}

/* A function begins with a letter, with "0x", or on PowerPC with a dot. */
static bool begins_with_function(struct slice body)
{
	return is_digit(peek(body)) ? slice_eat(&body, "0x") : is_word_letter(peek(body)) || peek(body) == '.';
}

void tracers_begin_event(struct parsed_event *parsed, struct slice body)
{
	if (begins_with_function(body)) {
		if (begin_if_it_matches(parsed, KNOWN_FUNCTION, body) ||
		    begin_if_it_matches(parsed, KNOWN_FUNCTION_REPEATS, body))
			return;
	} else {
		if (begin_blk(parsed, body))
			return;
		for (enum known_id id = KNOWN_FIRST_NAMELESS; id < KNOWN_UNNAMED; id++)
			if (begin_if_it_matches(parsed, id, body))
				return;
	}
	parsed_event_begin_known(parsed, KNOWN_UNNAMED, body);
}

bool tracers_parse_classic_blk(struct slice text, struct text_line *line)
{
	uint64_t cpu, time = 0, task;

	eat_spaces(&text);
	line->body = text;
	if (!eat_device(&text) || !eat_decimal(&text, &cpu) || cpu >= MAX_CPUS || !eat_spaces(&text))
		return false;
	/* blkparse puts a sequence number before the time, which then reads as a time with no point. */
	for (int column = 0; column < 2 && !line->time_step; column++)
		if (!eat_fraction(&text, SECOND_DIGITS, &time, &line->time_step) || !eat_spaces(&text))
			return false;
	if (!line->time_step || !eat_decimal(&text, &task) || task > INT32_MAX || !eat_spaces(&text) ||
	    !take_blk_action(&text))
		return false;
	line->kind = LINE_EVENT;
	line->cpu = (uint16_t)cpu;
	line->time = (int64_t)time;
	line->task = (int32_t)task;
	return true;
}
