#include "loader/tracefs/formats.h"

#include "loader/kernel/tracefs_format.h"

enum { ID_COUNT = UINT16_MAX + 1 };

struct format {
	char *system;
	struct text text;
	uint16_t id;
};

struct alias {
	uint16_t kernel_id, id;
	uint64_t from, to; /* the part of the spool in which @kernel_id means this format */
};

struct formats {
	/* Only the taker uses these. */
	VEC(struct format) found; /* those from @declared on are new */
	size_t declared;
	uint32_t latest_of_id[ID_COUNT]; /* one more than its place in @found, or 0 */
	struct text lists, scratch;

	VEC(struct alias) aliases;

	/* Decoding sets these. */
	atomic_bool was_unknown[ID_COUNT];
	atomic_bool has_new_unknown;
};

void formats_free(struct formats *formats)
{
	if (!formats)
		return;
	vec_each(format, formats->found) {
		free(format->system);
		text_free(&format->text);
	}
	vec_free(formats->found);
	vec_free(formats->aliases);
	text_free(&formats->lists);
	text_free(&formats->scratch);
	free(formats);
}

static bool is_known(const struct formats *formats, uint16_t id, struct slice system, struct slice text)
{
	if (!formats->latest_of_id[id])
		return false;
	const struct format *latest = &formats->found.at[formats->latest_of_id[id] - 1];

	return slice_is(system, latest->system) && slice_equal(text, text_slice(&latest->text));
}

/* An event may be removed at any moment, so one that cannot be read is no fault. */
static void find_event(struct tracefs *tracefs, struct slice system, struct slice name)
{
	struct formats *formats = tracefs->formats;
	SCOPED(text) path = { 0 };
	uint64_t id;

	text_printf(&path, "events/%.*s/%.*s/format", SLICE_ARGS(system), SLICE_ARGS(name));
	formats->scratch.len = 0;
	if (!folder_read(tracefs->folder.top, text_terminated(&path), &formats->scratch))
		return;
	struct slice text = text_slice(&formats->scratch), digits = tracefs_format_line(text, "ID:");

	if (!slice_eat_number(&digits, 10, &id) || id >= ID_COUNT || is_known(formats, (uint16_t)id, system, text))
		return;
	struct format format = { .system = memory_printf("%.*s", SLICE_ARGS(system)), .id = (uint16_t)id };

	text_add(&format.text, text);
	vec_push(formats->found, format);
	formats->latest_of_id[id] = (uint32_t)formats->found.count;
}

static void find_system(struct tracefs *tracefs, const char *system)
{
	SCOPED(text) path = { 0 };

	text_printf(&path, "events/%s", system);
	SCOPED(subfolders) events = folder_list(tracefs->folder.top, text_terminated(&path));

	for (size_t i = 0; i < events.count; i++)
		find_event(tracefs, slice_of(system), slice_of(events.at[i]->d_name));
}

static bool find_all(struct tracefs *tracefs, struct error *err)
{
	SCOPED(subfolders) systems = folder_list(tracefs->folder.top, "events");

	for (size_t i = 0; i < systems.count; i++) {
		if (!source_goes_on(tracefs->dat.source, "reading formats", i, systems.count, err))
			return false;
		find_system(tracefs, systems.at[i]->d_name);
	}
	return true;
}

/* Returns true if the lists have changed. */
static bool read_lists(struct tracefs *tracefs)
{
	struct formats *formats = tracefs->formats;
	struct text *lists = &formats->scratch;

	lists->len = 0;
	folder_read(tracefs->folder.own, "set_event", lists);
	/* Before Linux 5.0 each kind of probe has only a list of its own. */
	if (!folder_read(tracefs->folder.top, "dynamic_events", lists)) {
		folder_read(tracefs->folder.top, "kprobe_events", lists);
		folder_read(tracefs->folder.top, "uprobe_events", lists);
	}
	if (slice_equal(text_slice(lists), text_slice(&formats->lists)))
		return false;
	formats->lists.len = 0;
	text_add(&formats->lists, text_slice(lists));
	return true;
}

/* An enabled event is listed as "system:name", and a dynamic one as "kind:system/name arguments". */
static void find_listed(struct tracefs *tracefs)
{
	for (struct slice rest = text_slice(&tracefs->formats->lists); rest.len;) {
		struct slice line = slice_cut(&rest, '\n');
		struct slice name = slice_cut(&line, ' ');
		struct slice system = slice_cut(&name, ':');

		if (slice_contains(name, "/"))
			system = slice_cut(&name, '/');
		find_event(tracefs, system, name);
	}
}

bool formats_look(struct tracefs *tracefs)
{
	struct formats *formats = tracefs->formats;

	if (read_lists(tracefs))
		find_listed(tracefs);
	/* A module's event can be enabled and disabled again between two looks. */
	if (atomic_exchange(&formats->has_new_unknown, false))
		find_all(tracefs, &(struct error){ 0 });
	return formats->declared < formats->found.count;
}

/* The kernel counts its ids upwards, so the highest are the last that it will want. */
static uint16_t add_alias(struct tracefs *tracefs, uint16_t kernel_id, uint64_t offset)
{
	struct formats *formats = tracefs->formats;
	uint16_t id = UINT16_MAX;

	while (id && (tracefs->dat.type_of_id[id] || formats->latest_of_id[id]))
		id--;
	vec_each(alias, formats->aliases)
		if (alias->kernel_id == kernel_id)
			alias->to = MIN(alias->to, offset);
	vec_push(formats->aliases,
		 (struct alias){ .kernel_id = kernel_id, .id = id, .from = offset, .to = UINT64_MAX });
	return id;
}

static struct slice keep_with_id(struct dat *dat, struct slice text, uint16_t id)
{
	struct slice digits = tracefs_format_line(text, "ID:");
	size_t start = (size_t)(digits.at - text.at);
	SCOPED(text) changed = { 0 };

	text_printf(&changed, "%.*s%u", (int)start, text.at, id);
	text_add(&changed, slice_from(text, start + digits.len));
	return dat_keep(dat, text_slice(&changed));
}

/* The formats of one system must share its name's address, by which the header groups them. */
static const char *keep_system(struct dat *dat, const char *system)
{
	if (dat->formats.count && strcmp(vec_last(dat->formats)->system, system) == 0)
		return vec_last(dat->formats)->system;
	return catalog_name(&dat->source->recording->catalog, slice_of(system));
}

bool formats_declare(struct tracefs *tracefs, uint64_t offset)
{
	struct formats *formats = tracefs->formats;
	struct dat *dat = &tracefs->dat;
	struct error fault = { 0 };
	bool were_unknown = false;

	for (; formats->declared < formats->found.count; formats->declared++) {
		const struct format *format = &formats->found.at[formats->declared];
		struct slice text = text_slice(&format->text);
		uint16_t id = format->id;

		if (dat->type_of_id[id])
			id = add_alias(tracefs, id, offset);
		were_unknown |= formats->was_unknown[id];
		dat_add_format(dat, keep_system(dat, format->system), keep_with_id(dat, text, id), NO_OFFSET, &fault);
		if (dat->source->recording->is_staging)
			property_list_add(&dat->source->header, 0, "Later format", "%s:%.*s", format->system,
					  SLICE_ARGS(tracefs_format_line(text, "name:")));
	}
	if (fault.is_set)
		source_add_damage(dat->source, &fault);
	return were_unknown;
}

bool formats_open(struct tracefs *tracefs, struct error *err)
{
	tracefs->formats = NEW(struct formats);
	/* The lists are read first, so that an event which is made in the meantime shows as a change. */
	read_lists(tracefs);
	if (!find_all(tracefs, err))
		return false;
	if (!tracefs->formats->found.count)
		return error_set(err, NO_OFFSET, "no event's format can be read; " PERMISSION_ADVICE);
	formats_declare(tracefs, 0);
	return dat_finish_formats(&tracefs->dat, err);
}

static void apply_alias(const struct dat *dat, const struct alias *alias, struct events *events)
{
	uint16_t old_type = dat->type_of_id[alias->kernel_id], type = dat->type_of_id[alias->id];

	vec_each(row, events->rows) {
		if (row->type != old_type)
			continue;
		row->type = type ? type : dat->unknown_type;
		memcpy(events->data.at + row->offset, &alias->id, sizeof(alias->id));
	}
}

void formats_settle_rows(struct tracefs *tracefs, const struct block *block, struct events *events)
{
	struct formats *formats = tracefs->formats;
	const struct dat *dat = &tracefs->dat;
	const uint16_t unknown_type = dat->unknown_type;

	vec_each(row, events->rows)
		if (UNLIKELY(row->type == unknown_type) &&
		    !atomic_exchange(&formats->was_unknown[load_u16(events->data.at + row->offset, dat->swap)], true))
			formats->has_new_unknown = true;
	vec_each(alias, formats->aliases)
		if (alias->from <= block->offset && block->offset < alias->to)
			apply_alias(dat, alias, events);
}

bool formats_have_aliases(const struct tracefs *tracefs)
{
	return tracefs->formats->aliases.count;
}
