#include "tui/keys.h"

#include <stdio.h>

#include "base/span.h"

#define ACTION_ROW(id, scope, ...) { SCOPE_##scope, __VA_ARGS__ },
const struct key_binding key_bindings[ACT_NONE] = { ACTIONS(ACTION_ROW) };

const struct scope_title scopes_in_order[SCOPE_COUNT] = {
	{ SCOPE_MOVING, "Moving" },
	{ SCOPE_NARROWING, "Filtering" },
	{ SCOPE_EVENTS, "On an event" },
	{ SCOPE_GRAPH, "In a function graph" },
	{ SCOPE_GENERAL, "Views" },
	{ SCOPE_DETAIL, "In the details" },
	{ SCOPE_PANE, "In the header, options and buffers" },
	{ SCOPE_TIMELINE, "In the timeline" },
	{ SCOPE_STATE, "In the state" },
	{ SCOPE_TASKS, "In the table of tasks" },
	{ SCOPE_LATENCY, "In the latencies" },
	{ SCOPE_WHY, "In an explanation" },
	{ SCOPE_STATISTICS, "In the statistics" },
	{ SCOPE_CALLS, "In the calls" },
	{ SCOPE_CALL_TREE, "In their tree" },
	{ SCOPE_FLAME, "In their flame graph" },
	{ SCOPE_TABLE, "In any table" },
	{ SCOPE_FILTER_PANEL, "In the list of filters" },
	{ SCOPE_PICKER, "In the picker" },
	{ SCOPE_PROMPT, "At a prompt" },
};

static bool has_key(const struct key_binding *binding, const char *key)
{
	for (struct span rest = span_of(binding->keys); rest.len;)
		if (span_is(span_cut(&rest, ' '), key))
			return true;
	return false;
}

enum action action_of_key(unsigned scopes, const char *key)
{
	enum action found = ACT_NONE;

	for (enum action action = 0; action < ACT_NONE; action++) {
		const struct key_binding *binding = &key_bindings[action];

		if ((scopes >> binding->scope & 1) && has_key(binding, key) &&
		    (found == ACT_NONE || binding->scope < key_bindings[found].scope))
			found = action;
	}
	return found;
}

static bool types_text(struct span key)
{
	return key.len == 1 || span_is(key, "Space");
}

static struct key_name first_key(enum action action, bool may_type_text)
{
	struct key_name name = { "no key" };

	for (struct span rest = span_of(key_bindings[action].keys); rest.len;) {
		struct span key = span_cut(&rest, ' ');

		if (may_type_text || !types_text(key)) {
			snprintf(name.text, sizeof(name.text), "%.*s", SPAN_ARGS(key));
			break;
		}
	}
	return name;
}

struct key_name key_of(enum action action)
{
	return first_key(action, true);
}

struct key_name untyped_key_of(enum action action)
{
	return first_key(action, false);
}
