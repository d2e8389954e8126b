#include "model/plot/levels.h"

#include "loader/message/message.h"
#include "model/filter/phrases.h"

const char *const level_names[LEVEL_NONE] = { "counters", "frequency", "idle", "queue" };

static const struct {
	const char *title, *events;
	const char *system, *event; /* NULL for any message */
	const char *condition;	    /* may be NULL */
	const char *field, *of, *by;
	enum plot_unit unit;
} levels[LEVEL_NONE] = {
	[LEVEL_COUNTERS] = { .title = "counter",
			     .events = "markers such as C|pid|name|value",
			     .condition = "TEXT =~ \"(^|: )C[|][0-9]+[|]\"",
			     .field = "value",
			     .of = "value",
			     .by = "name,tgid" },
	/* Any CPU may set another's frequency, but each one enters its own idle states. */
	[LEVEL_FREQUENCY] = { .title = "frequency",
			      .events = "power:cpu_frequency",
			      .system = "power",
			      .event = "cpu_frequency",
			      .field = "state",
			      .of = "state",
			      .by = "cpu_id",
			      .unit = PLOT_KILOHERTZ },
	/* The kernel writes -1 as an unsigned number when the CPU leaves idle. */
	[LEVEL_IDLE] = { .title = "idle state (-1 is awake)",
			 .events = "power:cpu_idle",
			 .system = "power",
			 .event = "cpu_idle",
			 .field = "state",
			 .of = "(state + 1) % 0x100000000 - 1",
			 .by = "cpu" },
	[LEVEL_QUEUE] = { .title = "tasks known to wait",
			  .events = "sched:sched_switch and sched:sched_wakeup",
			  .system = "sched",
			  .event = "sched_switch" },
};

enum level level_named(struct slice name)
{
	enum level level = 0;

	while (level < LEVEL_NONE && !slice_is(name, level_names[level]))
		level++;
	return level;
}

const char *level_events(enum level level)
{
	return levels[level].events;
}

bool level_may_be_in(enum level level, const struct event_type *type)
{
	return levels[level].event ? type_is(type, levels[level].system, levels[level].event) : type_is_message(type);
}

bool level_specify(enum level level, struct trace *trace, struct plot_spec *spec)
{
	VEC(int32_t) types = { 0 };
	SCOPED(text) filter = { 0 };
	SCOPED(text) keys = { 0 };

	spec->title = levels[level].title;
	spec->unit = levels[level].unit;
	spec->is_level = true;
	spec->is_counter = level == LEVEL_COUNTERS;
	if (level == LEVEL_QUEUE) {
		spec->subject = PLOT_QUEUES;
		return true;
	}
	vec_each(type, trace->recording->catalog.types)
		if (!type_number_is_gap_row((*type)->number) && level_may_be_in(level, *type))
			vec_push(types, (*type)->number);
	phrase_dimension(trace->recording, DIMENSION_EVENT, types.at, types.count, &filter);
	vec_free(types);
	if (!filter.len)
		return false;
	if (levels[level].condition)
		text_printf(&filter, ": %s", levels[level].condition);
	plot_spec_add_filter(spec, text_terminated(&filter), false);
	plot_spec_set_value(spec, levels[level].of);
	/* CPU 0 of one system is not CPU 0 of another. */
	text_printf(&keys, "%s%s", levels[level].by, recording_has_several(trace->recording) ? ",file" : "");
	spec->by = plot_spec_keep(spec, text_terminated(&keys));
	return true;
}

bool level_specify_counter(struct slice name, struct trace *trace, struct plot_spec *spec)
{
	SCOPED(text) filter = { 0 };

	if (!level_specify(LEVEL_COUNTERS, trace, spec))
		return false;
	text_string(&filter, "name == ");
	filter_quote(name, &filter);
	plot_spec_add_filter(spec, text_terminated(&filter), false);
	return true;
}

static bool specify_counter_of_row(struct formatter *formatter, const struct row *row, struct plot_spec *spec)
{
	struct trace *trace = formatter->trace;
	struct error err = { 0 };
	struct filter *condition = filter_parse(trace, slice_of(levels[LEVEL_COUNTERS].condition), &err);
	struct filter *name = expression_parse(trace, slice_of("name"), EXPRESSION_FIELD, &err);
	bool is_counter = condition && name && filter_matches(condition, formatter, row);
	struct value value = is_counter ? expression_value(name, formatter, row) : (struct value){ 0 };

	is_counter = value.kind == VALUE_TEXT && level_specify_counter(value.text, trace, spec);
	filter_free(condition);
	filter_free(name);
	return is_counter;
}

bool level_specify_field(struct formatter *formatter, const struct row *row, const char *field, struct plot_spec *spec)
{
	for (enum level level = 0; level < LEVEL_NONE; level++) {
		if (!levels[level].field || strcmp(field, levels[level].field) != 0 ||
		    !level_may_be_in(level, row->type))
			continue;
		if (level == LEVEL_COUNTERS)
			return specify_counter_of_row(formatter, row, spec);
		return level_specify(level, formatter->trace, spec);
	}
	return false;
}
