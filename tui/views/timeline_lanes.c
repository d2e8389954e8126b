#include "tui/views/timeline_lanes.h"

#include "base/clock.h"
#include "tui/widgets/chart.h"
#include "tui/widgets/lane.h"

enum {
	LEAST_RANKED = 3, /* where the CPUs leave no room, these are a scroll away */
	LEAST_MARKER_ROWS = 3,
	MARKERS_SHARE = 3, /* markers may take a third of the room from the ranked tasks */
	WIDEST_LABEL = 100,
	LEAST_PLOT_ROWS = 2,
	PLOT_ROWS_OVER_LIST = 3,
	MOST_PLOT_ROWS = 10,
	PLOTS_SHARE = 2,  /* the user's plots may take half of the room before they are at their lowest */
	LEVELS_SHARE = 3, /* and a level that was not asked for a third */
};

static void *find_markers(void *trace, const struct progress *progress)
{
	return marker_rows_find(trace, progress);
}

static void discard_markers(void *trace, void *markers)
{
	(void)trace;
	marker_rows_free(markers);
}

/* The lanes that are shown now are followed on the new history first, so that they never go blank. */
static void begin_next(struct lanes *lanes, const struct state_history *history)
{
	following_start(&lanes->next, history);
	lanes->rested = clock_now();
	vec_each(lane, lanes->all) {
		struct lane_spec of = lane->kind == LANE_OF_CPU ? lane_of_queue(&lane->of) : lane->of;

		of.coarse = NULL;
		if (lane->kind != LANE_OF_PLOT)
			following_want(&lanes->next, of);
	}
}

bool lanes_offer_history(struct lanes *lanes, const struct state_history *history)
{
	if (!history || history == lanes->history)
		return false;
	if (!lanes->history || state_history_is_whole(history)) {
		following_free(&lanes->next);
		following_start(&lanes->next, history);
	} else if (!lanes->next.history && !following_is_busy(&lanes->following) && clock_now() >= lanes->rested) {
		begin_next(lanes, history);
	}
	following_poll(&lanes->next);
	return lanes->next.history && !following_is_busy(&lanes->next);
}

void lanes_change_history(struct lanes *lanes)
{
	int64_t now = clock_now();

	following_free(&lanes->following);
	lanes->following = lanes->next;
	lanes->next = (struct following){ 0 };
	lanes->rested = lanes->history ? now + REST_PER_WORK * (now - lanes->rested) : now;
	lanes->history = lanes->following.history;
	lanes->is_arranged = false;
}

void lanes_forget(struct lanes *lanes)
{
	following_free(&lanes->following);
	following_free(&lanes->next);
	renewal_forget(&lanes->finding_markers);
	plots_forget(&lanes->plots);
	lanes->history = NULL;
	lanes->markers = NULL;
	lanes->all.count = 0;
	lanes->is_arranged = false;
}

void lanes_free(struct lanes *lanes)
{
	lanes_forget(lanes);
	plots_free(&lanes->plots);
	vec_free(lanes->all);
	vec_free(lanes->pinned);
	vec_free(lanes->path);
}

static size_t find_in(const struct lane_list *list, const struct lane_spec *wanted)
{
	size_t index = 0;

	while (index < list->count && lane_key(&list->at[index].of) != lane_key(wanted))
		index++;
	return index;
}

/* Returns false if the lane was not in the list. */
static bool remove_from(struct lane_list *list, const struct lane_spec *lane)
{
	size_t index = find_in(list, lane);

	if (index == list->count)
		return false;
	memmove(list->at + index, list->at + index + 1, (--list->count - index) * sizeof(*list->at));
	return true;
}

size_t lanes_find(const struct lanes *lanes, const struct lane_spec *lane)
{
	return find_in(&lanes->all, lane);
}

void lanes_keep(struct lanes *lanes, struct lane lane)
{
	struct lane_list *list = lane.kind == LANE_OF_PATH ? &lanes->path : &lanes->pinned;

	if (find_in(list, &lane.of) == list->count)
		vec_push(*list, lane);
	lanes->is_arranged = false;
}

bool lanes_drop(struct lanes *lanes, const struct lane_spec *lane)
{
	bool was_of_path = remove_from(&lanes->path, lane);

	lanes->is_arranged = false;
	return remove_from(&lanes->pinned, lane) || was_of_path;
}

/* A task that the user had pinned before the path is still pinned afterwards. */
void lanes_drop_path(struct lanes *lanes)
{
	lanes->path.count = 0;
	lanes->is_arranged = false;
}

void lanes_choose(struct lanes *lanes, enum lane_choice choice)
{
	lanes->choice = choice;
	lanes->is_arranged = false;
}

/* Lanes are told apart by their specs, so a plot's is that of a task with an id above any that Linux gives. */
static struct lane_spec lane_of_plot(const struct shown_plot *plot, size_t rank)
{
	enum { FIRST_ID = 1 << 30, MOST_RANKS = 1 << 12, MOST_SERIALS = 1 << 17 };

	return lane_of_task(0, (int32_t)(FIRST_ID + (size_t)plot->serial % MOST_SERIALS * MOST_RANKS + rank));
}

struct lane_spec lanes_add_plot(struct lanes *lanes, struct plot_spec *spec, enum level level)
{
	lanes->is_arranged = false;
	return lane_of_plot(plots_add(&lanes->plots, spec, level), 0);
}

void lanes_remove_plot(struct lanes *lanes, struct shown_plot *plot)
{
	plots_remove(&lanes->plots, plot);
	lanes->all.count = 0;
	lanes_enlarge_plots(lanes, false);
}

void lanes_enlarge_plots(struct lanes *lanes, bool enlarges)
{
	lanes->enlarges_plots = enlarges;
	lanes->is_arranged = false;
}

enum pace lanes_work_on_plots(struct lanes *lanes, const struct scale *scale)
{
	bool has_changed = false;

	if (lanes->room || !lanes->all.count)
		plots_offer_levels(&lanes->plots);
	enum pace pace = plots_work(&lanes->plots, scale, &has_changed);

	lanes->is_arranged &= !has_changed;
	return pace;
}

/* A plot that was asked for has a lane even without values, to say why. */
static size_t lane_count_of(const struct shown_plot *plot)
{
	return MAX(plot->series.numbers.count, !plot->is_unasked);
}

static void add_plot(struct lanes *lanes, struct shown_plot *plot, size_t most_lanes, size_t rows)
{
	for (size_t rank = 0; rank < MIN(lane_count_of(plot), most_lanes); rank++)
		vec_push(lanes->all, (struct lane){ .kind = LANE_OF_PLOT,
						    .of = lane_of_plot(plot, rank),
						    .plot = plot,
						    .rank = rank,
						    .plot_rows = MAX(rows, LEAST_PLOT_ROWS) });
}

static void add_asked_plots(struct lanes *lanes)
{
	size_t count = 0;

	vec_each(plot, lanes->plots.all)
		count += !(*plot)->is_unasked;
	vec_each(plot, lanes->plots.all) {
		if ((*plot)->is_unasked)
			continue;
		size_t height =
			CLAMP(lanes->room / PLOTS_SHARE / MAX(count * lane_count_of(*plot), 1), 1, MOST_PLOT_ROWS + 1);

		add_plot(lanes, *plot, SIZE_MAX, lanes->room ? height - 1 : PLOT_ROWS_OVER_LIST);
	}
}

static void add_unasked_plots(struct lanes *lanes)
{
	size_t room = lanes->room / LEVELS_SHARE, most_lanes = MAX(room / (LEAST_PLOT_ROWS + 1), 1);

	vec_each(plot, lanes->plots.all) {
		size_t height = room / CLAMP(lane_count_of(*plot), 1, most_lanes);

		if ((*plot)->is_unasked)
			add_plot(lanes, *plot, most_lanes, CLAMP(height, 1, MOST_PLOT_ROWS / 2) - 1);
	}
}

static struct lane with_markers(const struct lanes *lanes, struct lane lane)
{
	lane.markers = marker_rows_of(lanes->markers, lane.of.source, lane.of.task);
	if (lane.markers)
		lane.marker_rows = MIN(lane.markers->row_count, MAX(lanes->room / MARKERS_SHARE, LEAST_MARKER_ROWS));
	return lane;
}

static bool has_lane(const struct lanes *lanes, const struct lane_spec *lane)
{
	return lanes_find(lanes, lane) < lanes->all.count;
}

static size_t rows_left(const struct lanes *lanes)
{
	size_t rows = 0;

	vec_each(lane, lanes->all)
		rows += lane_height(lane);
	return lanes->room - MIN(rows, lanes->room);
}

static void add_cpus(struct lanes *lanes)
{
	for (size_t source = 0; source < lanes->trace->recording->sources.count; source++) {
		const struct source_record *record = &lanes->history->sources[source];

		for (size_t cpu = 0; cpu < record->bins.count; cpu++) {
			struct lane_spec of = { .source = (uint16_t)source,
						.cpu = (uint16_t)cpu,
						.coarse = record->bins.at[cpu] };

			if (!of.coarse)
				continue;
			vec_push(lanes->all, (struct lane){ .kind = LANE_OF_CPU, .of = of });
			following_want(&lanes->following, lane_of_queue(&of));
		}
	}
}

static void add_markers(struct lanes *lanes)
{
	/* With no tasks to rank, they may have all the room. */
	bool has_rivals = lanes->choice != CHOICE_NONE && lanes->all.count;
	size_t rows = has_rivals ? MIN(rows_left(lanes), lanes->room / MARKERS_SHARE) : rows_left(lanes);
	bool is_first = true;

	vec_each(task, lanes->markers->tasks) {
		struct lane lane = with_markers(lanes, (struct lane){ .kind = LANE_OF_MARKERS,
								      .of = lane_of_task(task->source, task->task),
								      .naming = task->naming });

		if (has_lane(lanes, &lane.of))
			continue;
		if (!is_first && lane.marker_rows > rows)
			return;
		vec_push(lanes->all, lane);
		rows -= MIN(rows, lane.marker_rows);
		is_first = false;
	}
}

/* A task that has a lane of markers takes them along to its place in the ranking. Returns false if there is no room. */
static bool add_ranked_task(struct lanes *lanes, const struct task_stats *task, bool must_fit)
{
	struct lane lane = { .kind = LANE_RANKED, .of = lane_of_task(task->source, task->id), .naming = task->last };
	size_t rows = rows_left(lanes);

	if (must_fit && !rows)
		return false;
	lane = with_markers(lanes, lane);
	if (!remove_from(&lanes->all, &lane.of) && must_fit)
		lane.marker_rows = MIN(lane.marker_rows, rows - 1);
	vec_push(lanes->all, lane);
	return true;
}

/* The tasks of both rankings are followed, so that changing between those costs no other pass. */
static void add_ranked(struct lanes *lanes, enum ranking ranking, size_t most, bool is_shown)
{
	const struct task_stats **ranked = NEW_ARRAY(const struct task_stats *, most);
	size_t count = rank_tasks(lanes->history, ranking, ranked, most), added = 0;

	for (size_t i = 0; i < count; i++) {
		struct lane_spec of = lane_of_task(ranked[i]->source, ranked[i]->id);
		size_t index = lanes_find(lanes, &of);

		following_want(&lanes->following, of);
		if (is_shown && (index == lanes->all.count || lanes->all.at[index].kind == LANE_OF_MARKERS))
			added += add_ranked_task(lanes, ranked[i], added >= LEAST_RANKED);
	}
	free(ranked);
}

static void add_chosen(struct lanes *lanes)
{
	size_t most = MAX(rows_left(lanes), LEAST_RANKED) + lanes->path.count + lanes->pinned.count;

	if (lanes->markers)
		add_markers(lanes);
	add_ranked(lanes, RANK_BY_LONGEST_WAIT, most, lanes->choice == CHOICE_MOST_DELAYED);
	add_ranked(lanes, RANK_BY_RUN_TIME, most, lanes->choice == CHOICE_BUSIEST);
}

static void add_kept(struct lanes *lanes, const struct lane_list *kept)
{
	vec_each(lane, *kept) {
		if (!has_lane(lanes, &lane->of))
			vec_push(lanes->all, with_markers(lanes, *lane));
		following_want(&lanes->following, lane->of);
	}
}

static void add_all(struct lanes *lanes)
{
	for (size_t i = 0; lanes->enlarges_plots && lanes->room && i < lanes->plots.all.count; i++)
		add_plot(lanes, lanes->plots.all.at[i], SIZE_MAX, lanes->room - 1);
	if (lanes->all.count)
		return;
	add_asked_plots(lanes);
	add_kept(lanes, &lanes->path);
	add_kept(lanes, &lanes->pinned);
	add_cpus(lanes);
	if (!lanes->room)
		return;
	add_unasked_plots(lanes);
	add_chosen(lanes);
}

void lanes_arrange(struct lanes *lanes, size_t room)
{
	SCOPED(line) label = { 0 };

	if (lanes->is_arranged && lanes->room == room)
		return;
	lanes->is_arranged = true;
	lanes->room = room;
	lanes->version++;
	lanes->all.count = 0;
	add_all(lanes);
	lanes->widest_label = 0;
	vec_each(lane, lanes->all) {
		if (lane->kind == LANE_OF_PLOT) {
			lanes->widest_label = MAX(lanes->widest_label, CHART_AXIS_WIDTH - 2);
			continue;
		}
		if (lane->kind != LANE_OF_CPU)
			lane->of.coarse = following_bins(&lanes->following, &lane->of);
		line_clear(&label);
		lanes_format_label(lanes, lane, ROLE_TEXT, WIDEST_LABEL, &label);
		lanes->widest_label = MAX(lanes->widest_label, label.width);
	}
}

enum pace lanes_work(struct lanes *lanes, uint64_t rows_version)
{
	struct renewal *finding = &lanes->finding_markers;

	if (!finding->discard)
		*finding = (struct renewal){ .task = { .run = find_markers, .context = lanes->trace },
					     .discard = discard_markers };
	if (renewal_keep_up(finding, rows_version)) {
		lanes->markers = finding->result;
		lanes->is_arranged = false;
	}
	if (following_poll(&lanes->following))
		lanes->is_arranged = false;
	return following_is_busy(&lanes->following) ? PACE_WAITING : renewal_pace(finding, rows_version);
}

void lanes_format_label(const struct lanes *lanes, const struct lane *lane, enum role role, int width, struct line *out)
{
	const struct recording *recording = lanes->trace->recording;
	const struct source *source = recording->sources.at[lane->of.source];
	int end = out->width + width;
	SCOPED(text) label = { 0 };

	if (lane->kind == LANE_OF_CPU) {
		line_printf(out, role, "CPU %u", lane->of.cpu);
	} else {
		/* Among several files, the name leaves a little room to tell which this is. */
		names_label(lanes->trace->names, source, lane->of.task, &lane->naming, &label);
		lane_add_task_label(text_slice(&label), role, recording_has_several(recording) ? width * 3 / 4 : width,
				    out);
	}
	if (recording_has_several(recording))
		line_printf(out, role, " %s", source->name);
	line_cut(out, end);
}
