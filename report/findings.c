#include "report/findings.h"

#include "report/advice.h"
#include "report/caveats.h"
#include "report/noise.h"
#include "report/path_words.h"
#include "report/tree.h"

static struct trace *trace_of(const struct diagnosis *diagnosis)
{
	return diagnosis->history->event_map->trace;
}

static void say_delay(struct wording wording, const struct delay_case *worst)
{
	SCOPED(path) path = path_find(
		wording.schedule, (struct path_query){ .task = worst->task, .begin = worst->begin, .end = worst->end });
	size_t start = wording.out->len;

	wording.path = &path;
	say_verdict(&wording);
	for (size_t i = start; i < wording.out->len; i++)
		if (wording.out->at[i] == '\n')
			wording.out->at[i] = ' ';
}

static void say_overrun(const struct wording *wording, const struct delay_case *worst)
{
	text_string(wording->out, "A cycle took ");
	say_duration(wording, case_duration(worst));
	text_string(wording->out, ", where the period is ");
	say_duration(wording, worst->period);
	text_string(wording->out, ". ");
	say_delay(*wording, worst);
}

static void say_interrupt(const struct wording *wording, const struct delay_case *worst)
{
	text_printf(wording->out, "CPU %u was in ", worst->cpu);
	say_activity(wording, "", worst->name);
	text_printf(wording->out, "%s for ", worst->name.label ? "" : "an interrupt");
	say_duration(wording, case_duration(worst));
	if (worst->task) {
		text_string(wording->out, ", on top of ");
		say_task_and_priority(wording, worst->task, worst->begin, worst->priority);
	}
	text_char(wording->out, '.');
}

static void say_idle_cpu(const struct wording *wording, const struct delay_case *worst)
{
	text_printf(wording->out, "CPU %u was idle for ", worst->idle_cpu);
	say_duration(wording, worst->idle_time);
	text_string(wording->out, " while ");
	say_task_and_priority(wording, worst->task, worst->end, worst->priority);
	text_printf(wording->out, " waited for CPU %u. It may be pinned there.", worst->cpu);
}

static void say_sample(const struct wording *wording, const struct delay_case *worst)
{
	struct noise_sample sample;

	if (!noise_sample_at(schedule_subject(wording->schedule)->trace, &worst->evidence, &sample))
		return;
	say_task(wording, worst->task, worst->end);
	text_string(wording->out, " measured ");
	say_duration(wording, sample.latency);
	text_string(wording->out, ": ");
	noise_say_main_part(&sample, wording->out);
	text_char(wording->out, '.');
	noise_sample_free(&sample);
}

static void say_loss(const struct wording *wording, const struct delay_case *worst)
{
	text_string(wording->out, "Events are missing");
	if (worst->cpu != CPU_UNKNOWN)
		text_printf(wording->out, " on CPU %u", worst->cpu);
	/* A loss at an end of the recording has no known length. */
	if (case_duration(worst) > 0) {
		text_string(wording->out, " for ");
		say_duration(wording, case_duration(worst));
	}
	text_string(wording->out, ", so a delay in that time would not be seen.");
}

static void say_finding(const struct diagnosis *diagnosis, const struct finding *finding, struct text *out)
{
	const struct delay_case *worst = &finding->worst;
	struct wording wording = { .schedule = diagnosis->schedules.at[worst->source], .out = out };

	if (worst->kind == CASE_DELAY)
		say_delay(wording, worst);
	else if (worst->kind == CASE_OVERRUN)
		say_overrun(&wording, worst);
	else if (worst->kind == CASE_INTERRUPT)
		say_interrupt(&wording, worst);
	else if (worst->kind == CASE_IDLE_CPU)
		say_idle_cpu(&wording, worst);
	else if (worst->kind == CASE_SAMPLE)
		say_sample(&wording, worst);
	else
		say_loss(&wording, worst);
}

static const char *title_of(const struct delay_case *worst)
{
	if (worst->kind == CASE_LOSS)
		return "lost events";
	return worst->kind == CASE_OVERRUN ? "missed period" : cause_title(worst->cause);
}

static void describe_finding(const struct diagnosis *diagnosis, size_t number, struct property_list *properties)
{
	const struct finding *finding = &diagnosis->findings.at[number];
	const struct delay_case *worst = &finding->worst;
	const struct recording *recording = trace_of(diagnosis)->recording;
	bool is_in_ticks = trace_is_in_ticks(trace_of(diagnosis));
	SCOPED(text) text = { 0 };

	text_printf(&text, "%zu. %s: ", number + 1, title_of(worst));
	say_times(&(struct wording){ .out = &text }, "", finding->count);
	if (finding->count > 1)
		text_printf(&text, ", %s in all; the worst ", duration_text(finding->total, is_in_ticks).text);
	text_printf(&text, "at %s", time_text(worst->begin, is_in_ticks).text);
	if (recording_has_several(recording))
		text_printf(&text, " in %s", recording->sources.at[worst->source]->name);
	struct property *row = property_list_add(properties, 0, "", "%s", text_terminated(&text));

	property_list_link(property_list_toned(row, TONE_HEADING), LINK_FINDING, number);
	text.len = 0;
	say_finding(diagnosis, finding, &text);
	row = property_list_add(properties, 1, "", "%s", text_terminated(&text));
	row->is_prose = true;
	property_list_link(row, LINK_FINDING, number);
}

static void describe_no_findings(const struct diagnosis *diagnosis, struct property_list *properties)
{
	struct trace *trace = trace_of(diagnosis);
	bool has_switches = false, is_in_ticks = trace_is_in_ticks(trace);

	vec_each(schedule, diagnosis->schedules)
		has_switches |= schedule_subject(*schedule)->coverage->has_kind[STATE_SWITCH];
	if (!has_switches) {
		property_list_toned(property_list_add(properties, 0, "", "%s", caveat_of_no_switches(trace)),
				    TONE_HEADING);
		return;
	}
	property_list_toned(property_list_add(properties, 0, "", "No delay stands out."), TONE_HEADING);
	property_list_add(
		properties, 1, "",
		"No real-time task was seen to wait %s for a CPU, and no other task %s, for a cause that can be told.",
		brief_duration_text(LONG_REAL_TIME_WAIT, is_in_ticks).text,
		brief_duration_text(LONG_WAIT, is_in_ticks).text)
		->is_prose = true;
}

void findings_describe(const struct diagnosis *diagnosis, size_t most, struct property_list *properties)
{
	size_t count = diagnosis->findings.count;
	bool has_losses = false;

	for (size_t i = 0; i < MIN(count, most); i++)
		describe_finding(diagnosis, i, properties);
	if (count > most)
		property_list_toned(property_list_add(properties, 0, "", "%s more finding%s",
						      grouped(count - most).text, plural(count - most)),
				    TONE_QUIET);
	if (!count)
		describe_no_findings(diagnosis, properties);
	if (trace_is_in_ticks(trace_of(diagnosis)))
		property_list_add(properties, 0, "Note", "%s",
				  "The clock counts ticks of unknown length. Each was taken for a nanosecond, so "
				  "delays may have been missed.")
			->is_prose = true;
	vec_each(finding, diagnosis->findings)
		has_losses |= finding->worst.kind == CASE_LOSS;
	advice_describe(schedule_subject(diagnosis->schedules.at[0]), has_losses, properties);
}

static void add_task(struct tree *tree, struct schedule *schedule, const char *id_member, const char *name_member,
		     int32_t task, int64_t time)
{
	struct task_name name = task ? schedule_task_name(schedule, task, time) : (struct task_name){ 0 };

	tree_number(tree, id_member, task, task);
	tree_text(tree, name_member, name.text[0] ? name.text : NULL);
}

static void write_record(const struct diagnosis *diagnosis, const struct finding *finding, struct tree *tree)
{
	const struct delay_case *worst = &finding->worst;
	struct schedule *schedule = diagnosis->schedules.at[worst->source];
	const struct schedule_subject *subject = schedule_subject(schedule);

	tree_open(tree, "finding");
	tree_text(tree, "cause", cause_name(worst->cause));
	tree_number(tree, "count", true, (int64_t)finding->count);
	tree_number(tree, "total", true, finding->total);
	tree_number(tree, "begin", true, worst->begin);
	tree_number(tree, "end", true, worst->end);
	tree_number(tree, "duration", true, case_duration(worst));
	add_task(tree, schedule, "pid", "comm", worst->task, worst->end);
	tree_number(tree, "prio", worst->task && worst->priority != NO_PRIORITY, worst->priority);
	add_task(tree, schedule, "by_pid", "by_comm", worst->culprit, worst->end);
	tree_text(tree, "name", worst->name.label ? labels_text(subject->labels, worst->name.label) : NULL);
	if (recording_has_several(subject->trace->recording))
		tree_text(tree, "file", subject->source->name);
	tree_number(tree, "period", worst->kind == CASE_OVERRUN, worst->period);
	tree_close(tree);
}

void findings_write(const struct diagnosis *diagnosis, enum row_format format, size_t most, struct text *out)
{
	struct tree tree = { .format = format, .out = out };
	SCOPED(property_list) properties = { 0 };

	if (format == FORMAT_TEXT) {
		findings_describe(diagnosis, most, &properties);
		property_list_print(&properties, out);
		return;
	}
	if (format == FORMAT_CSV)
		text_printf(out, "cause,count,total,begin,end,duration,pid,comm,prio,by_pid,by_comm,name%s,period\n",
			    recording_has_several(trace_of(diagnosis)->recording) ? ",file" : "");
	for (size_t i = 0; i < MIN(diagnosis->findings.count, most); i++)
		write_record(diagnosis, &diagnosis->findings.at[i], &tree);
}
