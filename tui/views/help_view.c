/* The keys, with those of the view that it was opened from first; common tasks; the commands; and some filters. */
#include "model/filter/filter.h"
#include "tui/commands.h"
#include "tui/views/host.h"
#include "tui/views/property_view.h"

struct help_view {
	struct property_view shown;
	int width;
};

static const struct {
	const char *filter, *meaning;
} examples[] = {
	{ "sched_switch,irq", "Events by name or system; * is a wildcard" },
	{ "sched: next_pid == 0", "Fields of those events, with C's operators" },
	{ "prev_state == \"D\"", "A value as it is shown" },
	{ "ret == -ENOENT", "An errno by name" },
	{ "TASK == 231", "By the task, or about it" },
	{ "COMM ~ \"kworker*\"", "A glob" },
	{ "TEXT =~ \"ext4|jbd2\"", "A regular expression" },
	{ "CPU == 2 && !kmem", "CPU PID COMM TIME TEXT BUFFER STACK are the row's own" },
};

static const struct recipe {
	const char *goal;
	const char *way; /* each %s is the key of an action */
	enum action actions[2];
} recipes[] = {
	{ .goal = "What is wrong, and why", .way = "%s %s", .actions = { ACT_VIEW_FINDINGS, ACT_FINDING_WHY } },
	{ .goal = "The worst wakeup, and its cause", .way = "%s %s", .actions = { ACT_VIEW_LATENCY, ACT_SPAN_WHY } },
	{ .goal = "What this task waited for, as lanes", .way = "%s %s", .actions = { ACT_WHY, ACT_WHY_LANES } },
	{ .goal = "The slowest system call, block request or function",
	  .way = "%s %s",
	  .actions = { ACT_VIEW_LATENCY, ACT_NEXT_KIND } },
	{ .goal = "What each CPU ran at that time", .way = "%sstate 13.962", .actions = { ACT_COMMAND } },
	{ .goal = "One task's events, wakeups and switches", .way = "%s", .actions = { ACT_ONLY_TASK } },
	{ .goal = "Where events were lost", .way = "%s", .actions = { ACT_NEXT_LOSS } },
	{ .goal = "A note and the time round it, to send on", .way = "%s %s", .actions = { ACT_NOTE, ACT_CUT } },
};

static void add_heading(struct property_list *properties, const char *title)
{
	if (properties->rows.count)
		property_list_add(properties, 0, "", "%s", "");
	property_list_toned(property_list_add(properties, 0, "", "%s", title), TONE_HEADING);
}

static void add_entry(struct property_list *properties, const char *label, const char *meaning)
{
	/* A link makes the label stand out. */
	property_list_link(property_list_add(properties, 1, label, "%s", meaning), LINK_TEXT, 0);
}

static void add_recipes(struct property_list *properties)
{
	SCOPED(text) way = { 0 };

	add_heading(properties, "Where to start");
	for (const struct recipe *recipe = recipes; recipe < recipes + COUNT_OF(recipes); recipe++, way.len = 0) {
		text_printf(&way, recipe->way, key_of(recipe->actions[0]).text, key_of(recipe->actions[1]).text);
		add_entry(properties, text_terminated(&way), recipe->goal);
	}
}

static void add_scopes(struct property_list *properties, unsigned scopes)
{
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		if (!(scopes >> scope & 1))
			continue;
		add_heading(properties, key_scopes[scope].title);
		for (const struct key_binding *binding = key_bindings; binding < key_bindings + ACT_NONE; binding++)
			if (binding->scope == scope)
				add_entry(properties, binding->keys[0] ? binding->keys : NO_KEY, binding->help);
	}
}

static enum pace refresh(struct view *view)
{
	struct help_view *self = (struct help_view *)view;

	if (self->width != view->area.width)
		property_view_show(&self->shown, &self->shown.own, true);
	self->width = view->area.width;
	return PACE_DONE;
}

struct view *help_view_new(struct browser *browser, unsigned scopes)
{
	static const struct view_ops ops = {
		.scopes = IN(MOVING) | IN(GENERAL),
		.refresh = refresh,
		PROPERTY_VIEW_OPS,
	};
	unsigned at_list = scopes_at_list();
	struct help_view *self = NEW(struct help_view);
	struct property_list *properties = &self->shown.own;
	SCOPED(text) usage = { 0 };

	self->shown.view = view_for(browser, &ops, "Keys");
	add_scopes(properties, scopes & ~at_list);
	add_recipes(properties);
	add_scopes(properties, at_list);
	add_heading(properties, "Commands");
	for (const struct browser_command *command = browser_commands; command->name; command++) {
		usage.len = 0;
		command_usage(command, &usage);
		add_entry(properties, text_terminated(&usage), command->help);
	}
	add_heading(properties, "Filters");
	for (size_t i = 0; i < COUNT_OF(examples); i++)
		add_entry(properties, examples[i].filter, examples[i].meaning);
	vec_each(setting, filter_names()->settings) {
		usage.len = 0;
		text_printf(&usage, "@%s", setting->name);
		if (setting->section == CONFIG_FILTERS)
			add_entry(properties, text_terminated(&usage), setting->value);
	}
	add_scopes(properties, ~(scopes | at_list));
	return &self->shown.view;
}
