#include "model/plot/spec.h"

void plot_spec_free(struct plot_spec *spec)
{
	vec_free(spec->filters);
	arena_free(&spec->arena);
	*spec = (struct plot_spec){ 0 };
}

const char *plot_spec_keep(struct plot_spec *spec, const char *text)
{
	return text ? arena_string(&spec->arena, slice_of(text)) : NULL;
}

void plot_spec_add_filter(struct plot_spec *spec, const char *text, bool is_inverted)
{
	vec_each(filter, spec->filters)
		if (filter->is_inverted == is_inverted && strcmp(filter->text, text) == 0)
			return;
	if (text[0])
		vec_push(spec->filters,
			 (struct plot_filter){ .text = plot_spec_keep(spec, text), .is_inverted = is_inverted });
}

void plot_spec_add_filters(struct plot_spec *spec, const struct filter_stack *stack)
{
	vec_each(layer, stack->layers)
		if (!layer->is_off)
			plot_spec_add_filter(spec, layer->text, layer->is_inverted);
}

void plot_spec_set_value(struct plot_spec *spec, const char *expression)
{
	spec->subject = PLOT_VALUE;
	spec->of = plot_spec_keep(spec, expression);
}

void plot_spec_set_spans(struct plot_spec *spec, const struct span_kind *kind, const struct latency_query *narrowing)
{
	spec->subject = PLOT_SPANS;
	spec->unit = PLOT_DURATION;
	spec->span_kind = kind;
	spec->spans = (struct latency_query){ .tasks = narrowing->tasks,
					      .name = plot_spec_keep(spec, narrowing->name),
					      .key_values = plot_spec_keep(spec, narrowing->key_values),
					      .has_cpu = narrowing->has_cpu,
					      .cpu = narrowing->cpu };
	spec->spans.tasks.name = plot_spec_keep(spec, narrowing->tasks.name);
}

bool plot_spec_push_filters(const struct plot_spec *spec, struct filter_stack *stack, struct error *err)
{
	vec_each(wanted, spec->filters) {
		struct filter *filter = filter_parse(stack->trace, slice_of(wanted->text), err);

		if (!filter)
			return false;
		filter_stack_push(stack, wanted->text, filter, wanted->is_inverted);
	}
	return true;
}

bool expression_is_real(const struct filter *expression, const struct event_type *type)
{
	const struct field *field = expression_field(expression, type);

	return field && field->kind == FIELD_REAL;
}

/* To the filter language a real number is text, so it is no measure for statistics. Returns NULL for any other. */
static struct filter *parse_real_measure(const struct plot_spec *spec, struct trace *trace)
{
	struct filter *measure = expression_parse(trace, slice_of(spec->of), EXPRESSION_ANY, &(struct error){ 0 });

	vec_each(type, trace->recording->catalog.types)
		if (measure && (spec->is_counter || expression_is_real(measure, *type)))
			return measure;
	filter_free(measure);
	return NULL;
}

bool plot_spec_make_query(const struct plot_spec *spec, struct trace *trace, struct stats_query *query,
			  const char **faulty, struct error *err)
{
	*faulty = spec->of;
	query->measure = spec->of ? parse_real_measure(spec, trace) : NULL;
	if (spec->of && !query->measure && !stats_query_set_measure(query, trace, slice_of(spec->of), err))
		return false;
	*faulty = spec->by;
	return !spec->by || stats_query_set_keys(query, trace, slice_of(spec->by), err);
}

struct latencies *plot_spec_make_latencies(const struct plot_spec *spec, struct trace *trace, const char **faulty,
					   struct error *err)
{
	struct join *join = NULL;
	enum join_part part;

	if (spec->span_kind == &joined_spans && !(join = join_new(trace, &spec->join, &part, err))) {
		*faulty = (const char *[]){ spec->join.begin, spec->join.end, spec->join.keys }[part];
		return NULL;
	}
	struct latencies *latencies = join ? latencies_for_join(trace, join) : latencies_new(trace, spec->span_kind);

	*faulty = spec->by;
	if (!spec->by || latencies_set_keys(latencies, spec->by, err))
		return latencies;
	latencies_free(latencies);
	return NULL;
}

bool plot_spec_check(const struct plot_spec *spec, struct trace *trace, const char **faulty, struct error *err)
{
	SCOPED(stats_query) query = { 0 };

	vec_each(wanted, spec->filters) {
		*faulty = wanted->text;
		filter_free(filter_parse(trace, slice_of(wanted->text), err));
		if (err->is_set)
			return false;
	}
	if (spec->subject == PLOT_SPANS)
		latencies_free(plot_spec_make_latencies(spec, trace, faulty, err));
	else
		plot_spec_make_query(spec, trace, &query, faulty, err);
	return !err->is_set;
}
