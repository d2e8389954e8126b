#include "tui/title.h"

#include "base/text/number.h"

enum { LEAST_FOR_FILE = 24 };

/* @named has a bit for each tab that is to be listed beside the view that is in front. */
static void format_views(const struct screen *screen, unsigned named, bool offers_menu, struct line *out)
{
	const struct view *front = screen->stack.count ? screen_focus(screen) : screen->tabs[TAB_EVENTS];
	bool is_tab = false;

	line_clear(out);
	for (int tab = 0; tab < TAB_COUNT; tab++) {
		const struct view *view = screen->tabs[tab];
		struct key_name key = key_of(ACT_VIEW_EVENTS + tab);

		if (view == front) {
			line_printf(out, ROLE_CURRENT, " %s %s ", key.text, view->title);
		} else if (named >> tab & 1) {
			line_printf(out, ROLE_ACCENT, " %s", key.text);
			line_printf(out, ROLE_TEXT, " %s ", view->title);
		}
		is_tab |= view == front;
	}
	if (!is_tab)
		line_printf(out, ROLE_CURRENT, " %s ", front->title);
	if (offers_menu && !(front->ops->scopes & IN(MENU))) {
		line_printf(out, ROLE_ACCENT, " %s", key_of(ACT_MENU).text);
		line_string(out, ROLE_TEXT, " Menu ");
	}
}

/* The view in front is named whatever the @room. Then comes the menu, and then the tabs by priority. */
static void fit_views(const struct screen *screen, int room, struct line *out)
{
#define TAB_PRIORITY(X, id, make, priority, ...) priority,
	static const int priorities[TAB_COUNT] = { TABS(TAB_PRIORITY, ) };
	unsigned named = 0;
	int most = 0;

	format_views(screen, named, true, out);
	bool offers_menu = out->width <= MAX(room, screen->title.width * 2 / 3);

	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		most = MAX(most, priorities[tab]);
	/* A shorter name does not jump the queue, or the tabs would change from view to view. */
	for (int priority = most; priority >= 0 && out->width <= room; priority--) {
		for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
			if (priorities[tab] != priority)
				continue;
			format_views(screen, named | 1U << tab, offers_menu, out);
			named |= (unsigned)(out->width <= room) << tab;
		}
	}
	format_views(screen, named, offers_menu, out);
}

void title_draw(const struct screen *screen, const struct recording *recording)
{
	const struct rect *area = &screen->title;
	SCOPED(line) line = { 0 };
	SCOPED(line) views = { 0 };
	SCOPED(line) format = { 0 };
	SCOPED(line) cpus = { 0 };

	vec_each(source, recording->sources)
		line_printf(&line, ROLE_HEADING, "%s%s", line.width ? " + " : " ", (*source)->name);
	if (!recording_has_several(recording))
		line_printf(&format, ROLE_QUIET, "  %s", recording->sources.at[0]->description);
	if (!recording_has_several(recording) && recording->cpu_count)
		line_printf(&cpus, ROLE_QUIET, "  %u CPU%s", recording->cpu_count, plural(recording->cpu_count));
	fit_views(screen, area->width - MIN(line.width + 1, LEAST_FOR_FILE), &views);
	int room = MAX(area->width - views.width - 1, 1);

	if (line.width + format.width + cpus.width <= room)
		line_append(&line, &format);
	if (line.width + cpus.width <= room)
		line_append(&line, &cpus);
	line_cut(&line, room);
	line_pad(&line, MIN(line.width + 3, area->width - views.width));
	line_append(&line, &views);
	canvas_line(area, 0, &line, EMPHASIS_NONE);
}
