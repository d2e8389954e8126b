#include "tui/keys.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text/text.h"

#define ACTION_ROW(name, where, ...) { .scope = SCOPE_##where, .id = #name, __VA_ARGS__ },
struct key_binding key_bindings[ACT_NONE] = { ACTIONS(ACTION_ROW) };

#define SCOPE_ROW(id, its_level, its_title) { .level = (its_level), .title = (its_title) },
const struct key_scope key_scopes[SCOPE_COUNT] = { SCOPES(SCOPE_ROW) };

unsigned scopes_at_list(void)
{
	unsigned scopes = 0;

	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
		if (key_scopes[scope].level == LEVEL_LIST)
			scopes |= 1U << scope;
	return scopes;
}

static enum scope_level level_of(enum action action)
{
	return key_scopes[key_bindings[action].scope].level;
}

static bool has_key(const struct key_binding *binding, const char *key)
{
	for (struct slice rest = slice_of(binding->keys); rest.len;)
		if (slice_is(slice_cut(&rest, ' '), key))
			return true;
	return false;
}

enum action action_of_key(unsigned scopes, const char *key)
{
	enum action found = ACT_NONE;

	for (enum action action = 0; action < ACT_NONE; action++) {
		const struct key_binding *binding = &key_bindings[action];

		if ((scopes >> binding->scope & 1) && has_key(binding, key) &&
		    (found == ACT_NONE || level_of(action) < level_of(found)))
			found = action;
	}
	return found;
}

static bool types_text(struct slice key)
{
	return key.len == 1 || slice_is(key, "Space");
}

static struct key_name first_key(enum action action, bool may_type_text)
{
	struct key_name name = { NO_KEY };

	for (struct slice rest = slice_of(key_bindings[action].keys); rest.len;) {
		struct slice key = slice_cut(&rest, ' ');

		if (may_type_text || !types_text(key)) {
			snprintf(name.text, sizeof(name.text), "%.*s", SLICE_ARGS(key));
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

struct action_name action_name(enum action action)
{
	struct action_name name = { 0 };
	const char *id = key_bindings[action].id;

	for (size_t i = 0; id[i] && i + 1 < sizeof(name.text); i++)
		name.text[i] = (char)(id[i] == '_' ? '-' : tolower(id[i]));
	return name;
}

/* Spells a key as terminal.c does, whatever the case in which it was @typed. */
static bool spell_key(struct slice typed, struct key_name *key, struct error *err)
{
	static const char named_keys[] =
		"Up Down Left Right Home End PgUp PgDn Del Tab S-Tab Enter Esc Space Backspace "
		"F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 M-b M-f M-Backspace";

	if (typed.len == 1 && slice_is_printable(typed)) {
		*key = (struct key_name){ { typed.at[0] } };
		return true;
	}
	if (typed.len == 2 && typed.at[0] == '^' && isascii(typed.at[1]) && isalpha(typed.at[1])) {
		*key = (struct key_name){ { '^', (char)toupper(typed.at[1]) } };
		return !strchr("HIJMQSZ", key->text[1]) ||
		       error_set(err, NO_OFFSET, "terminals keep %s for themselves, or send it for another key",
				 key->text);
	}
	for (struct slice rest = slice_of(named_keys); rest.len;) {
		struct slice name = slice_cut(&rest, ' ');

		snprintf(key->text, sizeof(key->text), "%.*s", SLICE_ARGS(name));
		if (slice_is_in_any_case(typed, key->text))
			return true;
	}
	return error_set(err, NO_OFFSET, "no key \"%.*s\"; expected a character, ^A, or one of %s", SLICE_ARGS(typed),
			 named_keys);
}

static bool suits_scope(const char *key, enum scope scope, struct error *err)
{
	if (scope == SCOPE_PROMPT)
		return !types_text(slice_of(key)) || error_set(err, NO_OFFSET, "%s types text at a prompt", key);
	return strncmp(key, "M-", 2) != 0 || error_set(err, NO_OFFSET, "%s works only at a prompt", key);
}

static void remove_key(struct key_binding *binding, const char *key)
{
	SCOPED(text) kept = { 0 };

	for (struct slice rest = slice_of(binding->keys); rest.len;) {
		struct slice other = slice_cut(&rest, ' ');

		if (!slice_is(other, key))
			text_printf(&kept, "%s%.*s", kept.len ? " " : "", SLICE_ARGS(other));
	}
	snprintf(binding->keys, sizeof(binding->keys), "%s", text_terminated(&kept));
}

static bool compete(enum scope a, enum scope b)
{
	return a == b || (key_scopes[a].level == LEVEL_LIST && key_scopes[b].level == LEVEL_LIST);
}

static bool add_key(enum action action, const char *key, const bool is_chosen[ACT_NONE], struct error *err)
{
	struct key_binding *binding = &key_bindings[action];

	for (enum action rival = 0; rival < ACT_NONE; rival++) {
		if (!compete(binding->scope, key_bindings[rival].scope) || !has_key(&key_bindings[rival], key))
			continue;
		if (is_chosen[rival])
			return error_set(err, NO_OFFSET, "%s is given to %s already", key, action_name(rival).text);
		remove_key(&key_bindings[rival], key);
	}
	size_t len = strlen(binding->keys), room = sizeof(binding->keys) - len;

	return (size_t)snprintf(binding->keys + len, room, "%s%s", len ? " " : "", key) < room ||
	       error_set(err, NO_OFFSET, "that is too many keys for one action");
}

void keys_unbind(enum action action)
{
	key_bindings[action].keys[0] = '\0';
}

bool keys_bind(enum action action, struct slice typed, const bool is_chosen[ACT_NONE], struct error *err)
{
	struct key_name key;

	return spell_key(typed, &key, err) && suits_scope(key.text, key_bindings[action].scope, err) &&
	       add_key(action, key.text, is_chosen, err);
}
