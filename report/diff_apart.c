/* The notes on what a comparison has set apart. */
#include "report/diff_findings.h"
#include "report/diff_words.h"

enum { MOST_NAMED = 8 };

static void add_note(struct property_list *properties, struct text *note)
{
	if (note->len)
		property_list_add(properties, 0, "Set apart", "%s", text_terminated(note))->is_prose = true;
}

/* Lists the events that only this run has, and the profiles. */
static void describe_events(const struct diff *diff, enum side side, struct property_list *properties)
{
	SCOPED(string_table) names = { 0 };
	SCOPED(text) note = { 0 };

	vec_each(name, diff->runs[side].recorded.all)
		if (!run_has_recorded(&diff->runs[other_side(side)], name->at))
			string_table_add(&names, *name);
	vec_each(item, diff->items)
		if (item->topic == TOPIC_PROFILE && !diff_profile(diff, other_side(side), item->within) &&
		    !diff->is_topic_apart[TOPIC_PROFILE]) {
			note.len = 0;
			text_printf(&note, "the stacks of %s", item->within);
			string_table_add(&names, text_slice(&note));
		}
	size_t count = names.all.count, shown = count > MOST_NAMED ? MOST_NAMED - 1 : count;

	note.len = 0;
	if (count)
		text_printf(&note, "Only the run %s has ", side_name(side));
	for (size_t i = 0; i < shown; i++)
		text_printf(&note, "%s%s", list_separator(i, count), names.all.at[i].at);
	if (shown < count)
		text_printf(&note, " and %zu more events", count - shown);
	if (count)
		text_string(&note, ", which the other may not have recorded.");
	add_note(properties, &note);
}

static void describe_topics(const struct diff *diff, struct property_list *properties)
{
	static const char *const names[TOPIC_FIRST_SPAN] = {
		[TOPIC_RUN] = "tasks' run time",   [TOPIC_WAIT] = "tasks' waits", [TOPIC_PREEMPTIONS] = "preemptions",
		[TOPIC_CAUSE] = "causes of delay", [TOPIC_CALL] = "calls",	  [TOPIC_PROFILE] = "profiles",
		[TOPIC_EVENT] = "events"
	};
	SCOPED(text) note = { 0 };
	size_t count = 0, listed = 0;

	for (unsigned topic = 0; topic < topic_count(); topic++)
		count += diff->is_topic_apart[topic];
	for (unsigned topic = 0; topic < topic_count(); topic++) {
		if (!diff->is_topic_apart[topic])
			continue;
		text_string(&note,
			    listed ? list_separator(listed, count) : "The runs do not have the same events for ");
		text_printf(&note, "%s%s", topic < TOPIC_FIRST_SPAN ? names[topic] : topic_name(topic),
			    topic < TOPIC_FIRST_SPAN ? "" : " spans");
		text_string(&note, ++listed == count ? "." : "");
	}
	add_note(properties, &note);
}

static void describe_nameless(const struct diff *diff, struct property_list *properties)
{
	SCOPED(text) note = { 0 };
	const struct diff_item *largest = NULL;
	uint64_t most = 0;

	vec_each(item, diff->items) {
		uint64_t count = item->sides[BEFORE]->count + item->sides[AFTER]->count;

		/* An address that is only ever a caller is mostly a stray word from a stack, and hides no time. */
		if (item->lacks_name && count > most) {
			largest = item;
			most = count;
		}
	}
	if (!largest)
		return;
	text_string(
		&note,
		"Some things have only a number for a name, so what one run seems to lack may be among them, such as ");
	diff_print_subject(largest, &note);
	text_char(&note, '.');
	add_note(properties, &note);
}

static void describe_gaps(const struct diff *diff, enum side side, struct property_list *properties)
{
	const struct run *run = &diff->runs[side];
	SCOPED(text) note = { 0 };

	if (run->covered < run->length)
		text_printf(&note,
			    "Events are missing for %s of the run %s (%.3g%%). Its counts and totals may be too low, "
			    "and the "
			    "tests allow for that.",
			    brief_duration_text(run->length - run->covered, diff_is_in_ticks(diff)).text,
			    side_name(side), 100 * (double)(run->length - run->covered) / (double)run->length);
	else if (run_coverage(run)->has_unrecorded_cpus)
		text_printf(&note,
			    "Some CPUs were not recorded in the run %s, so its counts and totals may be too low.",
			    side_name(side));
	add_note(properties, &note);
}

void diff_describe_apart(const struct diff *diff, struct property_list *properties)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		describe_events(diff, side, properties);
	describe_topics(diff, properties);
	describe_nameless(diff, properties);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		describe_gaps(diff, side, properties);
}
