#include "cli/messages.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text/escape.h"
#include "model/times.h"
#include "report/missing_names.h"
#include "report/overview.h"

enum { MOST_DAMAGE_LISTED = 10, BAR_WIDTH = 30, BAR_INTERVAL = 100 * MILLISECOND };

static struct {
	enum { PROGRESS_UNDECIDED, PROGRESS_OFF, PROGRESS_WAITING, PROGRESS_SHOWN } state;
	int64_t next_draw;
	bool is_output_unused;
} bar;

static int output_errno;
static bool are_warnings_silenced;

static bool is_progress_wanted(void)
{
	if (bar.state == PROGRESS_UNDECIDED) {
		bool is_wanted = isatty(STDERR_FILENO) && (bar.is_output_unused || !isatty(STDOUT_FILENO));

		bar.state = is_wanted ? PROGRESS_WAITING : PROGRESS_OFF;
		bar.next_draw = clock_now() + BAR_INTERVAL;
	}
	return bar.state != PROGRESS_OFF;
}

void progress_allow_beside_output(void)
{
	bar.is_output_unused = true;
}

static bool is_progress_due(void)
{
	if (!is_progress_wanted() || clock_now() < bar.next_draw)
		return false;
	bar.state = PROGRESS_SHOWN;
	bar.next_draw = clock_now() + BAR_INTERVAL;
	return true;
}

void progress_show(double progress)
{
	/* The cursor goes back to the margin, so that lines from further down a pipeline cover the bar. */
	if (is_progress_due())
		fprintf(stderr, "[%-*.*s] %3d%%\r", BAR_WIDTH, (int)(progress * BAR_WIDTH),
			"##############################", (int)(progress * 100));
}

void progress_hide(void)
{
	if (bar.state != PROGRESS_SHOWN)
		return;
	fprintf(stderr, "%*s\r", BAR_WIDTH + 7, "");
	bar.state = PROGRESS_WAITING;
}

static bool progress_of_opening(void *context, const char *doing, uint64_t done, uint64_t total)
{
	SCOPED(text) words = { 0 };

	(void)context;
	if (is_progress_due()) {
		overview_opening(doing, done, total, &words);
		fprintf(stderr, "%-*s\r", BAR_WIDTH + 7, text_terminated(&words));
	}
	return true;
}

static bool report_progress(void *context, double progress)
{
	(void)context;
	progress_show(progress);
	return true;
}

const struct progress shown_progress = { .report = report_progress };

void wait_counted(struct trace *trace, struct selection *selection)
{
	selection_wait_counted(trace, selection, is_progress_wanted() ? &shown_progress : NULL);
	progress_hide();
}

__attribute__((format(printf, 1, 0))) static void print_message(const char *format, va_list arguments)
{
	SCOPED(text) message = { 0 };
	SCOPED(text) line = { 0 };

	text_vprintf(&message, format, arguments);
	progress_hide();
	escape_for_display(&line, text_slice(&message));
	fprintf(stderr, "trnav: %s\n", text_terminated(&line));
}

bool complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
	return false;
}

void warn_user(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!are_warnings_silenced)
		print_message(format, arguments);
	va_end(arguments);
}

void silence_warnings(void)
{
	are_warnings_silenced = true;
}

bool complain_about_input(const char *what, const char *input, const struct error *err)
{
	SCOPED(text) line = { 0 };
	size_t offset = MIN(err->offset, strlen(input));
	int column = 0;

	complain("%s: %s", what, err->text);
	escape_for_display(&line, (struct slice){ input, offset });
	for (size_t i = 0; i < line.len; i++)
		column += (line.at[i] & 0xc0) != 0x80;
	escape_for_display(&line, slice_of(input + offset));
	fprintf(stderr, "  %s\n  %*s^\n", text_terminated(&line), column, "");
	return false;
}

bool check_within_recording(struct trace *trace, const char *option, int64_t time)
{
	struct stream_totals totals = trace_totals(trace);
	bool is_in_ticks = trace_is_in_ticks(trace);

	if (!totals.events)
		return complain("%s: %s has no events", option, trace->recording->name);
	return (time >= totals.first_time && time <= totals.last_time) ||
	       complain("%s: %s is outside the recording, which runs from %s to %s", option,
			time_text(time, is_in_ticks).text, time_text(totals.first_time, is_in_ticks).text,
			time_text(totals.last_time, is_in_ticks).text);
}

bool read_time(struct trace *trace, const char *option, const char *typed, int64_t *time)
{
	struct error err = { 0 };

	return !typed || time_parse(trace, slice_of(typed), time, &err) || complain_about_input(option, typed, &err);
}

static void complain_of_opening(const struct source_request *files, const struct error *err)
{
	SCOPED(text) cause = { 0 };

	error_describe(err, &cause);
	while (!files->has_failed)
		files++;
	complain("%s: %s", files->path, text_terminated(&cause));
}

struct trace *open_or_complain(struct source_request *files, size_t count, const struct trace_options *options)
{
	struct trace_options watched = *options;
	struct error err = { 0 };
	bool was_output_unused = bar.is_output_unused;

	/* Nothing is printed until the recording is open, so the bar may share the terminal. */
	bar.is_output_unused = true;
	watched.open.watcher.report = progress_of_opening;
	struct trace *trace = trace_open(files, count, &watched, &err);

	progress_hide();
	bar.is_output_unused = was_output_unused;
	bar.state = PROGRESS_UNDECIDED;
	if (!trace)
		complain_of_opening(files, &err);
	return trace;
}

struct damage_report {
	const char *path;
	uint64_t count;
};

static void complain_of_damage(void *context, bool is_damage, const char *description)
{
	struct damage_report *report = context;

	if (is_damage && report->count++ < MOST_DAMAGE_LISTED)
		complain("%s: %s", report->path, description);
}

static void complain_of_missing_names(void *context, const char *sentence)
{
	complain("%s: %s", ((const struct damage_report *)context)->path, sentence);
}

static void complain_of_note(void *context, bool is_damage, const char *description)
{
	(void)is_damage;
	warn_user("%s: %s", ((struct damage_report *)context)->path, description);
}

enum exit_status report_damage(struct trace *trace)
{
	struct damage_report report = { .path = trace->recording->name };

	trace_wait_indexed(trace);
	overview_visit_notes(trace, complain_of_note, &report);
	missing_names_visit(trace, complain_of_missing_names, &report);
	if (overview_damage_count(trace))
		overview_visit_trouble(trace, complain_of_damage, &report);
	if (report.count > MOST_DAMAGE_LISTED)
		complain("%s: and more damage; trnav check lists it all", report.path);
	return report.count ? EXIT_DAMAGED : EXIT_DONE;
}

bool output(struct slice text)
{
	if (file_write(STDOUT_FILENO, text))
		return true;
	output_errno = errno;
	progress_hide();
	return output_errno == EPIPE ? false : complain("cannot write the output: %s", strerror(output_errno));
}

enum exit_status output_failure(void)
{
	return output_errno == EPIPE ? EXIT_DONE : EXIT_CANNOT;
}

bool complain_of_writing(const struct error *err)
{
	return complain("%s%s", err->text, strstr(err->text, ": exists already") ? "; --force replaces it" : "");
}
