#include "loader/plugins/plugins.h"

#include "base/clock.h"
#include "loader/plugins/connection.h"
#include "loader/print/convert.h"
#include "loader/reader.h"

/* A host is started anew after each failure. These bound the time that a hostile recording can take by that. */
enum { MOST_FAILURES_OF_TYPE = 16, MOST_FAILURES = 48, RECORDS_PER_REQUEST = 4096, MOST_TEXT_OF_BLOCK = 64 << 20 };

#define STALL (500 * MILLISECOND)
#define NO_TEXT UINT32_MAX

/* A request costs far more than a record, so the texts of a block are fetched at once, and are kept with its rows. */
struct plugin_texts {
	size_t row_count;
	struct text_extent {
		uint32_t offset, size; /* among the bytes after the last place; NO_TEXT if the row has none */
	} places[];
};

struct plugins *plugins_new(const struct recording *recording, const struct plugin_options *options)
{
	struct plugins *plugins = NEW(struct plugins);

	plugins->recording = recording;
	plugins->options = options;
	plugins->plans = NEW_ARRAY(struct plugin_plan, recording->catalog.types.count);
	pthread_mutex_init(&plugins->deciding, NULL);
	pthread_mutex_init(&plugins->lock, NULL);
	return plugins;
}

void plugins_free(struct plugins *plugins)
{
	for (struct connection *connection; (connection = plugins->idle); connection_close(connection))
		plugins->idle = connection->next_idle;
	arena_free(&plugins->arena);
	free(plugins->plans);
	free(plugins);
}

/* Each thread gets a host of its own. Returns NULL if there is none to be had. */
static struct connection *borrow_host(struct plugins *plugins, const struct target *target)
{
	struct connection **link = &plugins->idle;

	pthread_mutex_lock(&plugins->lock);
	while (*link && (*link)->target != target)
		link = &(*link)->next_idle;
	struct connection *connection = *link;

	if (connection)
		*link = connection->next_idle;
	pthread_mutex_unlock(&plugins->lock);
	if (connection || plugins->failures >= MOST_FAILURES)
		return connection;
	connection = connection_open(&plugins->recording->catalog, target, plugins->options);
	if (!connection && plugins_are_available())
		plugins->failures = MOST_FAILURES;
	return connection;
}

static void return_host(struct plugins *plugins, struct connection *connection)
{
	pthread_mutex_lock(&plugins->lock);
	connection->next_idle = plugins->idle;
	plugins->idle = connection;
	pthread_mutex_unlock(&plugins->lock);
}

/* A host that has stalled since @began gets no second chance with that type. */
static void give_up_host(struct plugins *plugins, struct connection *connection, unsigned type, int64_t began)
{
	unsigned weight = clock_now() - began > STALL ? MOST_FAILURES_OF_TYPE : 1;

	plugins->plans[type].failures += weight;
	plugins->failures += weight;
	connection_close(connection);
}

/* Has the host parse the type's format. On failure it closes the connection, and returns false. */
static bool send_format(struct plugins *plugins, struct connection *connection, const struct event_type *type,
			struct printer *printer, struct slice *answer)
{
	const struct plugin_plan *plan = &plugins->plans[type->number];
	SCOPED(text) head = { 0 };
	int64_t began = clock_now();

	text_add(&head, BYTES_OF(plan->ignores_handler));
	text_string(&head, type->system);
	text_char(&head, 0);
	packet_add(&connection->requests, PACKET_FORMAT, text_slice(&head), plan->format);
	connection->has_format[type->number] = true;
	if (connection_receive(connection, printer, PACKET_PARSED, answer) && answer->len)
		return true;
	give_up_host(plugins, connection, type->number, began);
	return false;
}

/* Returns an empty slice unless the type has a format from tracefs. */
static struct slice stored_format_of(const struct recording *recording, const struct event_type *type)
{
	struct stored_format stored;

	vec_each(source, recording->sources) {
		if (type->target != &(*source)->target || !(*source)->reader->get_format)
			continue;
		for (size_t i = 0; (*source)->reader->get_format(*source, i, &stored); i++) {
			struct slice rest = stored.text;

			if (strcmp(stored.system, type->system) == 0 && slice_eat(&rest, "name: ") &&
			    slice_is(slice_cut(&rest, '\n'), type->plain_name))
				return stored.text;
		}
	}
	return slice_of("");
}

/* What keeps trnav from evaluating a print format in full. */
struct unknowns {
	bool has_any;
	bool has_variable; /* libtraceevent would make up a number for it */
	bool has_guess;	   /* the plugin that has the function assumes something about the machine */
};

static void find_unknowns(const struct expr *expr, struct unknowns *unknowns)
{
	if (!expr)
		return;
	unknowns->has_any |= expr->kind == EXPR_UNKNOWN || expr->kind == EXPR_FOREIGN_CALL;
	unknowns->has_variable |= expr->kind == EXPR_UNKNOWN;
	if (expr->kind == EXPR_FOREIGN_CALL) {
		/* The one takes HZ for 1000, and the other looks at the devices of this machine. */
		unknowns->has_guess |=
			slice_is(expr->text, "jiffies_to_msecs") || slice_is(expr->text, "jbd2_dev_to_name");
		return;
	}
	for (size_t i = 0; i < EXPR_MAX_OPERANDS && expr->has_unknown; i++)
		find_unknowns(expr->operands[i], unknowns);
}

static struct unknowns unknowns_of(const struct event_type *type)
{
	const struct program *program = program_of_type(type->catalog, type);
	struct unknowns unknowns = { .has_any = !program->step_count && program->unshown_fields };

	unknowns.has_variable = unknowns.has_any;
	for (size_t i = 0; i < program->step_count; i++)
		find_unknowns(program->steps[i].value, &unknowns);
	return unknowns;
}

/* Returns the name of the file at @path if it is one of the system's plugins, and else the whole path. */
static const char *plugin_name(struct plugins *plugins, struct slice path)
{
	const char *slash = memrchr(path.at, '/', path.len);
	struct slice folder = { path.at, slash ? (size_t)(slash - path.at) : 0 };
	bool is_of_system = slice_eat(&(struct slice){ folder.at, folder.len }, "/usr/") &&
			    slice_contains(folder, "/traceevent/plugins");
	SCOPED(text) name = { 0 };

	escape_for_display(&name, is_of_system ? slice_from(path, folder.len + 1) : path);
	return arena_string(&plugins->arena, text_slice(&name));
}

static bool wants_plugin(struct plugins *plugins, const struct event_type *type)
{
	struct plugin_plan *plan = &plugins->plans[type->number];
	bool is_everywhere = plugins->options->use == PLUGINS_EVERYWHERE;

	if (plugins->options->use == PLUGINS_NOWHERE || type->text || type->lists_fields ||
	    (type->role != ROLE_PLAIN && !(is_everywhere && type_is_stack(type))))
		return false;
	struct unknowns unknowns = unknowns_of(type);

	if (!is_everywhere && (!unknowns.has_any || unknowns.has_guess))
		return false;
	plan->format = stored_format_of(plugins->recording, type);
	plan->ignores_handler = plugin_handler_is_ignored(plugins->options, type->system, type->name);
	struct connection *connection = plan->format.len ? borrow_host(plugins, type->target) : NULL;
	SCOPED(printer) printer = { .catalog = type->catalog, .target = type->target };
	struct slice answer;

	if (!connection || !send_format(plugins, connection, type, &printer, &answer))
		return false;
	bool is_format_usable = answer.at[0];

	plan->plugin = plugin_name(plugins, slice_from(answer, 1));
	return_host(plugins, connection);
	if (is_everywhere)
		plan->own_form = own_form_bind(type, plan->plugin, plugins->options);
	return plan->plugin[0] || plan->own_form.spec ||
	       (is_format_usable && unknowns.has_any && !unknowns.has_variable);
}

void plugins_decide(struct plugins *plugins, const struct event_type *type)
{
	struct plugin_plan *plan = &plugins->plans[type->number];

	pthread_mutex_lock(&plugins->deciding);
	if (plan->origin == ORIGIN_UNDECIDED)
		plan->origin = wants_plugin(plugins, type) ? ORIGIN_PLUGIN : ORIGIN_PRINT_FORMAT;
	pthread_mutex_unlock(&plugins->deciding);
}

/* A plugin would read a short record's missing fields from beyond its end. */
static bool has_all_fields(const struct event_type *type, struct slice payload)
{
	struct slice bytes;

	for (const struct field *field = type->fields; field < type->fields + type->field_count; field++)
		if (!type_is_stack(type) && field->offset != BEYOND_ANY_PAYLOAD && !field_bytes(field, payload, &bytes))
			return false;
	return true;
}

/* This is the work of fetching one block's texts. */
struct fetch {
	struct plugins *plugins;
	struct printer *printer;
	const struct events *events;
	VEC(uint32_t) rows; /* that need a host */
	struct text_extent *places;
	struct text texts;
};

static const struct event_type *type_of_row(const struct fetch *fetch, uint32_t row)
{
	return recording_type(fetch->plugins->recording, fetch->events->rows.at[row].type);
}

static void choose_rows(struct fetch *fetch)
{
	for (uint32_t row = 0; row < fetch->events->rows.count; row++) {
		const struct event_type *type = type_of_row(fetch, row);
		const struct plugin_plan *plan = plugins_plan(fetch->plugins, type);
		struct slice payload = events_payload(fetch->events, &fetch->events->rows.at[row]);

		fetch->places[row].offset = NO_TEXT;
		if (plan->origin != ORIGIN_PLUGIN ||
		    (plan->own_form.spec && own_form_is_enough(&plan->own_form, fetch->printer, payload)))
			continue;
		if (has_all_fields(type, payload))
			vec_push(fetch->rows, row);
	}
}

static bool is_given_up(const struct fetch *fetch, uint32_t row)
{
	return fetch->plugins->plans[type_of_row(fetch, row)->number].failures >= MOST_FAILURES_OF_TYPE;
}

/* Asks for the texts of the chosen rows from @first on. Returns how many of those rows are then dealt with. */
static size_t fetch_some(struct fetch *fetch, struct connection *connection, size_t first)
{
	SCOPED(text) records = { 0 };
	struct slice answer;
	size_t end = first;

	for (; end < MIN(fetch->rows.count, first + RECORDS_PER_REQUEST) && !is_given_up(fetch, fetch->rows.at[end]);
	     end++) {
		const struct event *event = &fetch->events->rows.at[fetch->rows.at[end]];
		struct host_record record = { .time = event->time, .size = event->size, .cpu = event->cpu };

		if (!connection->has_format[event->type] &&
		    !send_format(fetch->plugins, connection, type_of_row(fetch, fetch->rows.at[end]), fetch->printer,
				 &answer))
			return 0;
		text_add(&records, BYTES_OF(record));
		text_add(&records, events_payload(fetch->events, event));
	}
	int64_t began = clock_now();

	packet_add(&connection->requests, PACKET_RECORDS, text_slice(&records), slice_of(""));
	for (size_t i = first; i < end; i++) {
		uint32_t row = fetch->rows.at[i];

		if (!connection_receive(connection, fetch->printer, PACKET_TEXT, &answer) ||
		    fetch->texts.len + answer.len > MOST_TEXT_OF_BLOCK) {
			give_up_host(fetch->plugins, connection, type_of_row(fetch, row)->number, began);
			return i + 1 - first;
		}
		fetch->places[row] =
			(struct text_extent){ .offset = (uint32_t)fetch->texts.len, .size = (uint32_t)answer.len };
		text_add(&fetch->texts, answer);
	}
	return_host(fetch->plugins, connection);
	return end - first;
}

static struct plugin_texts *fetch_texts(struct plugins *plugins, struct printer *printer, const struct events *events)
{
	size_t count = events->rows.count;
	struct fetch fetch = {
		.plugins = plugins, .printer = printer, .events = events, .places = NEW_ARRAY(struct text_extent, count)
	};

	choose_rows(&fetch);
	for (size_t done = 0; done < fetch.rows.count;) {
		struct connection *connection =
			is_given_up(&fetch, fetch.rows.at[done]) ? NULL : borrow_host(plugins, printer->target);

		done += connection ? fetch_some(&fetch, connection, done) : 1;
	}
	struct plugin_texts *texts =
		memory_zeroed(1, sizeof(*texts) + count * sizeof(*fetch.places) + fetch.texts.len + TEXT_SLACK);

	texts->row_count = count;
	memcpy(texts->places, fetch.places, count * sizeof(*fetch.places));
	memcpy(texts->places + count, text_slice(&fetch.texts).at, fetch.texts.len);
	text_free(&fetch.texts);
	vec_free(fetch.rows);
	free(fetch.places);
	return texts;
}

bool plugins_print(struct plugins *plugins, struct printer *printer, const struct events *events,
		   const struct event *event, struct text *out)
{
	const struct own_form *form = &plugins->plans[event->type].own_form;

	if (form->spec && own_form_print(form, printer, events_payload(events, event), out))
		return true;
	struct plugin_texts *texts = events->plugin_texts;

	/* Two threads may fetch the same block, and then the second one's texts are dropped. */
	if (!texts) {
		struct plugin_texts *fetched = fetch_texts(plugins, printer, events);

		if (atomic_compare_exchange_strong(&((struct events *)events)->plugin_texts, &texts, fetched))
			texts = fetched;
		else
			free(fetched);
	}
	struct text_extent place = texts->places[event - events->rows.at];

	if (place.offset == NO_TEXT)
		return false;
	struct slice text = { (const char *)(texts->places + texts->row_count) + place.offset, place.size };

	text.len -= text.len && text.at[text.len - 1] == '\n';
	printer->out = out;
	put_unusual_literal(printer, text);
	return true;
}
