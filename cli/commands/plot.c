/* `trnav plot` draws a value over time, as text or as SVG, or prints its columns as records. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/pictures.h"
#include "cli/select.h"
#include "export/svg/svg.h"
#include "model/plot/gather.h"
#include "model/plot/levels.h"
#include "report/plot_table.h"
#include "tui/widgets/chart.h"
#include "tui/widgets/ruler.h"

enum { USUAL_WIDTH = 80, LEAST_COLUMNS = 10, MOST_COLUMNS = 100000, MOST_ROWS = 200, MOST_BYTES = 256 << 20 };
enum { ROWS_FOR_ONE = 12, ROWS_FOR_SEVERAL = 4, ROWS_FOR_HEAT = 16, USUAL_SERIES = 16 };

struct plotting {
	const struct arguments *arguments;
	struct trace *trace;
	struct plot_spec spec;
	struct filter_stack filters;
	int64_t since, until;
	struct error no_such_field; /* why --of was tried as a counter's name */
	struct plot *plot;
};

static void plotting_free(struct plotting *self)
{
	plot_free(self->plot);
	filter_stack_free(&self->filters);
	plot_spec_free(&self->spec);
}

static bool is_of_spans(const struct arguments *arguments)
{
	return arguments->span_kind || arguments->begin;
}

static bool check_options(const struct arguments *arguments)
{
	bool has_level = arguments->level != LEVEL_NONE;

	if (!!arguments->of + is_of_spans(arguments) + has_level > 1)
		return complain("plot takes only one of --of, a KIND and a LEVEL");
	if (!is_of_spans(arguments) &&
	    (task_choice_narrows(&arguments->tasks) || (arguments->name && arguments->level != LEVEL_COUNTERS)))
		return complain("--task, --real-time and --name choose among spans; -F chooses events");
	if (arguments->shows_steps && !arguments->of && !has_level)
		return complain("--steps goes with --of");
	if (arguments->shows_heat && (arguments->shows_steps || !(arguments->of || is_of_spans(arguments))))
		return complain("--heat goes with a KIND, or with --of and no --steps");
	if (arguments->shows_heat && arguments->format != FORMAT_TEXT)
		return complain("--heat is a way to draw, so it takes no --format");
	if (has_level && arguments->by)
		return complain("%s has its own keys, so it takes no --by", level_names[arguments->level]);
	if (arguments->level == LEVEL_QUEUE && (arguments->filters.count || arguments->cpu_lists.count ||
						arguments->hides_hard_interrupts || arguments->hides_soft_interrupts))
		return complain("queue rests on all the scheduler's events, so only --since and --until narrow it");
	if (arguments->columns > MOST_COLUMNS || arguments->rows > MOST_ROWS || arguments->rows == 1)
		return complain("there may be up to %d columns, and from 2 to %d rows", MOST_COLUMNS, MOST_ROWS);
	return picture_check_options(arguments);
}

static bool specify(struct plotting *self)
{
	const struct arguments *arguments = self->arguments;
	struct plot_spec *spec = &self->spec;

	*spec = (struct plot_spec){ .by = arguments->by,
				    .is_level = arguments->shows_steps,
				    .has_heat = arguments->shows_heat };
	if (arguments->of)
		plot_spec_set_value(spec, arguments->of);
	if (is_of_spans(arguments)) {
		plot_spec_set_spans(spec, arguments->span_kind ?: &joined_spans,
				    &(struct latency_query){ .tasks = arguments->tasks, .name = arguments->name });
		spec->join = (struct join_text){ .begin = arguments->begin,
						 .end = arguments->end,
						 .keys = arguments->keys ?: "" };
	}
	if (arguments->level == LEVEL_NONE)
		return true;
	return (arguments->name ? level_specify_counter(slice_of(arguments->name), self->trace, spec)
				: level_specify(arguments->level, self->trace, spec)) ||
	       complain("there are no values to plot; record %s", level_events(arguments->level));
}

static const char *option_of(const struct plotting *self, const char *text)
{
	const struct plot_spec *spec = &self->spec;

	if (text == spec->of)
		return "--of";
	if (text == spec->by)
		return "--by";
	if (text == spec->join.begin)
		return "--begin";
	return text == spec->join.end ? "--end" : "--key";
}

/* A name that is no field may be a counter's. */
static bool check_spec(struct plotting *self)
{
	const struct arguments *arguments = self->arguments;
	struct error err = { 0 };
	const char *faulty;

	if (plot_spec_check(&self->spec, self->trace, &faulty, &err))
		return true;
	if (arguments->level != LEVEL_NONE)
		return complain("there are no values to plot; record %s", level_events(arguments->level));
	if (faulty != self->spec.of || arguments->by || arguments->shows_heat)
		return complain_about_input(option_of(self, faulty), faulty, &err);
	self->no_such_field = err;
	plot_spec_free(&self->spec);
	return (level_specify_counter(slice_of(arguments->of), self->trace, &self->spec) &&
		plot_spec_check(&self->spec, self->trace, &faulty, &(struct error){ 0 })) ||
	       complain_about_input("--of", arguments->of, &err);
}

static size_t column_count(const struct arguments *arguments)
{
	struct winsize window = { 0 };

	if (arguments->columns)
		return (size_t)arguments->columns;
	if (arguments->output)
		return arguments->shows_heat ? SVG_HEAT_COLUMNS : SVG_PLOT_COLUMNS;
	if (arguments->format != FORMAT_TEXT || ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !window.ws_col)
		window.ws_col = USUAL_WIDTH;
	return (size_t)MAX(window.ws_col - CHART_AXIS_WIDTH - 1, LEAST_COLUMNS);
}

static void start_plot(struct plotting *self, int64_t first, int64_t last)
{
	plot_free(self->plot);
	first = MAX(first, self->since);
	last = MAX(MIN(last, self->until), first);
	self->plot = plot_new(&self->spec, self->trace, first, last, column_count(self->arguments), MOST_BYTES);
}

/* Returns false if that was not possible, or went wrong. */
static bool gather_with_index(struct plotting *self)
{
	struct plot_input input = { .selection = filter_stack_top(&self->filters), .progress = &shown_progress };
	int64_t first, last;

	if (self->spec.filters.count || !plot_guess_times(&self->spec, self->trace, &first, &last))
		return false;
	start_plot(self, first, last);
	bool is_done = plot_gather_with_index(self->plot, &input);

	progress_hide();
	return is_done && trace_totals(self->trace).first_time == first && trace_totals(self->trace).last_time == last;
}

static bool gather(struct plotting *self)
{
	struct error err = { 0 };

	if (!check_spec(self))
		return false;
	wait_counted(self->trace, NULL);
	struct stream_totals totals = trace_totals(self->trace);

	start_plot(self, totals.events ? totals.first_time : 0, totals.events ? totals.last_time : 0);
	bool is_done = plot_spec_push_filters(&self->spec, &self->filters, &err) &&
		       plot_gather(self->plot,
				   &(struct plot_input){ .selection = filter_stack_top(&self->filters),
							 .progress = &shown_progress },
				   &err);

	progress_hide();
	return is_done || complain("%s", err.text);
}

static void add_line(struct line *line, struct text *out)
{
	text_add(out, text_slice(&line->text));
	while (out->len && out->at[out->len - 1] == ' ')
		out->len--;
	text_char(out, '\n');
	line_clear(line);
}

static size_t height_of(const struct arguments *arguments, size_t series_count)
{
	if (arguments->rows)
		return (size_t)arguments->rows;
	if (series_count > 1)
		return ROWS_FOR_SEVERAL;
	return arguments->shows_heat ? ROWS_FOR_HEAT : ROWS_FOR_ONE;
}

static void draw_series(const struct plotting *self, uint32_t series, size_t height, struct text *out)
{
	const struct plot *plot = self->plot;
	SCOPED(plot_columns) columns = plot_columns_of(plot, series, &plot->scale);
	struct chart chart = { .columns = &columns,
			       .shows_heat = self->spec.has_heat,
			       .axis_width = CHART_AXIS_WIDTH,
			       .height = height,
			       .here = SIZE_MAX };
	struct line *rows = NEW_ARRAY(struct line, height);
	SCOPED(text) title = { 0 };

	plot_print_series(plot, series, &title);
	text_string(&title, ": ");
	plot_print_figures(&columns, &columns.total, &title);
	line_add(rows, ROLE_HEADING, text_slice(&title));
	add_line(rows, out);
	if (chart.shows_heat)
		chart.height = chart_heat_height(&chart);
	chart_format(&chart, rows);
	for (size_t i = 0; i < chart.height; i++) {
		add_line(&rows[i], out);
		line_free(&rows[i]);
	}
	free(rows);
}

static void draw(const struct plotting *self, const struct series_list *list, struct text *out)
{
	const struct plot *plot = self->plot;
	struct zoom zoom = { .first = plot->first, .last = plot->last, .scale = plot->scale };
	struct ruler ruler = { .zoom = &zoom, .is_in_ticks = plot->is_in_ticks, .here = plot->scale.count };
	SCOPED(line) line = { 0 };

	style_take_locale();
	style_choose_characters(self->arguments->is_ascii);
	vec_each(series, list->numbers)
		draw_series(self, *series, height_of(self->arguments, list->numbers.count), out);
	line_pad(&line, CHART_AXIS_WIDTH);
	ruler_format(&ruler, &line);
	add_line(&line, out);
	line_printf(&line, ROLE_TEXT, "%s a column", duration_text((int64_t)plot->scale.step, plot->is_in_ticks).text);
	chart_format_legend(&self->spec, self->spec.has_heat, &line);
	add_line(&line, out);
}

static bool print_records(const struct plotting *self, const struct series_list *list)
{
	SCOPED(text) text = { 0 };

	for (size_t i = 0; i < MAX(list->numbers.count, 1); i++, text.len = 0) {
		plot_write_records(self->plot, list->numbers.count ? list->numbers.at[i] : NO_SERIES,
				   self->arguments->format, !i, &text);
		if (!output(text_slice(&text)))
			return false;
	}
	return true;
}

static void add_remarks(const struct plotting *self, const struct series_list *list)
{
	SCOPED(text) remarks = { 0 };

	if (!list->numbers.count) {
		plot_print_why_empty(self->plot, &remarks);
		if (self->arguments->level < LEVEL_QUEUE && select_is_empty(self->arguments) && !self->arguments->name)
			text_printf(&remarks, "; record %s", level_events(self->arguments->level));
		text_char(&remarks, '\n');
	}
	if (list->left_out)
		text_printf(&remarks, "Left out: %zu series with fewer values; --top N shows more\n", list->left_out);
	plot_print_omissions(self->plot, &remarks);
	for (struct slice rest = text_slice(&remarks); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');

		complain("%.*s", SLICE_ARGS(line));
	}
}

/* The title is to name the user's filters too, though they came from the options and not from the spec. */
static void name_filters(struct plotting *self)
{
	if (!self->spec.title)
		plot_spec_add_filters(&self->spec, &self->filters);
}

static enum exit_status show(struct plotting *self)
{
	const struct arguments *arguments = self->arguments;
	size_t usual = arguments->format == FORMAT_TEXT ? USUAL_SERIES : SIZE_MAX;
	SCOPED(series_list) list = plot_list_series(self->plot, (size_t)MIN(arguments->top ?: usual, SIZE_MAX));
	SCOPED(text) text = { 0 };

	if (!list.numbers.count && self->no_such_field.is_set) {
		complain_about_input("--of", arguments->of, &self->no_such_field);
		return EXIT_USAGE;
	}
	name_filters(self);
	if (arguments->output && list.numbers.count) {
		svg_write_plot(self->plot, &list, self->spec.has_heat, &text);
		if (!picture_save(arguments, self->trace, text_slice(&text)))
			return output_failure();
	} else if (arguments->format != FORMAT_TEXT) {
		if (!print_records(self, &list))
			return output_failure();
	} else if (list.numbers.count) {
		draw(self, &list, &text);
		if (!output(text_slice(&text)))
			return output_failure();
	}
	add_remarks(self, &list);
	return arguments->output && !list.numbers.count ? EXIT_CANNOT : conclude_analysis(&self->filters);
}

enum exit_status command_plot(const struct arguments *arguments, struct trace *trace)
{
	SCOPED(plotting) self = { .arguments = arguments, .trace = trace, .filters = { .trace = trace } };

	if (!check_options(arguments) || !select_from_arguments(arguments, &self.filters) ||
	    !read_time_range(arguments, trace, &self.since, &self.until) || !specify(&self))
		return EXIT_USAGE;
	if (!gather_with_index(&self) && !gather(&self))
		return EXIT_USAGE;
	if (!trace_has_time(trace) && trace_totals(trace).events) {
		complain("%s: its events have no times to plot them by", trace->recording->name);
		return EXIT_CANNOT;
	}
	if (!check_time_range(arguments, trace, self.since, self.until) ||
	    (arguments->tasks.name && !check_task_name(trace, arguments->tasks.name)))
		return EXIT_USAGE;
	return show(&self);
}
