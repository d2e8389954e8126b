/* This parses the metadata of CTF 1.8, which is in the Trace Stream Description Language (TSDL). */
#include "loader/ctf/metadata.h"

#include "base/clock.h"
#include "base/text/number.h"
#include "loader/ctf/tsdl_types.h"

enum block_kind { BLOCK_TRACE, BLOCK_ENV, BLOCK_CLOCK, BLOCK_STREAM, BLOCK_EVENT, BLOCK_CALLSITE, BLOCK_COUNT };

static const char *const block_names[BLOCK_COUNT] = { "trace", "env", "clock", "stream", "event", "callsite" };

/* This collects what a block declares. It is kept only if the block ends without a fault. */
struct declared {
	enum block_kind kind;
	const char *name, *description, *uuid;
	uint64_t id, stream_id, frequency, offset_seconds, offset;
	bool has_stream_id, is_absolute;
	enum ctf_order order;
	const struct ctf_class *scopes[SCOPE_COUNT];
};

static void read_scope(struct tsdl *tsdl, struct slice name, struct declared *block)
{
	static const struct {
		enum block_kind block;
		const char *name;
	} scopes[SCOPE_COUNT] = {
		{ BLOCK_TRACE, "packet.header" },  { BLOCK_STREAM, "packet.context" }, { BLOCK_STREAM, "event.header" },
		{ BLOCK_STREAM, "event.context" }, { BLOCK_EVENT, "context" },	       { BLOCK_EVENT, "fields" },
	};
	const struct ctf_class *class = tsdl_type(tsdl);
	enum ctf_scope scope = 0;

	while (scope < SCOPE_COUNT && (scopes[scope].block != block->kind || !slice_is(name, scopes[scope].name)))
		scope++;
	if (scope == SCOPE_COUNT || !class || class->kind != CTF_STRUCT)
		tsdl_fail(&tsdl->lexer, "\"%.*s\" is not a structure that this block may have", (int)MIN(name.len, 40),
			  name.at);
	else
		block->scopes[scope] = class;
}

static void read_setting(struct tsdl *tsdl, struct slice name)
{
	struct ctf_metadata *metadata = tsdl->metadata;
	struct ctf_setting setting = { .name = arena_string(&metadata->arena, name) };

	if (tsdl->lexer.kind == TSDL_WORD || tsdl->lexer.kind == TSDL_STRING) {
		setting.value = tsdl_keep_text(tsdl);
	} else {
		SCOPED(text) digits = { 0 };

		text_signed(&digits, (int64_t)tsdl_integer(&tsdl->lexer));
		setting.value = arena_string(&metadata->arena, text_slice(&digits));
	}
	if (!tsdl->lexer.fault.is_set && metadata->environment.count < CTF_MOST_SETTINGS)
		vec_push(metadata->environment, setting);
}

static uint64_t *number_named(struct declared *block, struct slice name)
{
	if (slice_is(name, "id"))
		return &block->id;
	if (slice_is(name, "stream_id"))
		return &block->stream_id;
	if (slice_is(name, "freq"))
		return &block->frequency;
	if (slice_is(name, "offset_s"))
		return &block->offset_seconds;
	return slice_is(name, "offset") ? &block->offset : NULL;
}

static const char **text_named(struct declared *block, struct slice name)
{
	if (slice_is(name, "name"))
		return &block->name;
	if (slice_is(name, "description"))
		return &block->description;
	return slice_is(name, "uuid") ? &block->uuid : NULL;
}

static void read_value(struct tsdl *tsdl, struct slice name, struct declared *block)
{
	uint64_t *number = number_named(block, name);
	const char **text = text_named(block, name);

	block->has_stream_id |= number == &block->stream_id;
	if (block->kind == BLOCK_ENV)
		read_setting(tsdl, name);
	else if (number)
		*number = tsdl_integer(&tsdl->lexer);
	else if (text)
		*text = tsdl_keep_text(tsdl);
	else if (slice_is(name, "byte_order"))
		block->order = tsdl_byte_order(tsdl);
	else if (slice_is(name, "absolute"))
		block->is_absolute = tsdl_boolean(tsdl);
	else
		tsdl_skip_value(tsdl);
}

static bool eat_declaration(struct tsdl *tsdl)
{
	const struct tsdl_lexer *lexer = &tsdl->lexer;

	if (!tsdl_is(lexer, "struct") && !tsdl_is(lexer, "enum") && !tsdl_is(lexer, "variant"))
		return tsdl_eat_definition(tsdl);
	tsdl_type(tsdl);
	return true;
}

static void read_statement(struct tsdl *tsdl, struct declared *block)
{
	SCOPED(text) name = { 0 };

	if (eat_declaration(tsdl))
		return;
	tsdl_text(&tsdl->lexer, &name);
	if (tsdl_eat(&tsdl->lexer, ":="))
		read_scope(tsdl, text_slice(&name), block);
	else if (tsdl_expect(&tsdl->lexer, "="))
		read_value(tsdl, text_slice(&name), block);
}

static bool parse_uuid(struct slice text, uint8_t uuid[CTF_UUID_SIZE])
{
	for (size_t i = 0; i < CTF_UUID_SIZE; i++, text = slice_from(text, 2)) {
		slice_eat(&text, "-");
		struct slice pair = { text.at, 2 };
		uint64_t byte;

		if (text.len < 2 || !slice_eat_number(&pair, 16, &byte) || pair.len)
			return false;
		uuid[i] = (uint8_t)byte;
	}
	return !text.len;
}

static void keep_block(struct tsdl *tsdl, const struct declared *block)
{
	struct ctf_metadata *metadata = tsdl->metadata;
	const struct ctf_class *const *scopes = block->scopes;

	if (block->kind == BLOCK_TRACE && !block->order) {
		tsdl_fail(&tsdl->lexer, "the trace has no byte order");
	} else if (block->kind == BLOCK_TRACE) {
		metadata->order = block->order;
		metadata->has_uuid = block->uuid && parse_uuid(slice_of(block->uuid), metadata->uuid);
		metadata->packet_header = scopes[SCOPE_PACKET_HEADER];
	} else if (block->kind == BLOCK_CLOCK) {
		vec_push(metadata->clocks, (struct ctf_clock){ .name = block->name,
							       .description = block->description,
							       .identity = block->uuid,
							       .frequency = block->frequency,
							       .offset_seconds = (int64_t)block->offset_seconds,
							       .offset_cycles = (int64_t)block->offset,
							       .counts_from_1970 = block->is_absolute });
	} else if (block->kind == BLOCK_STREAM) {
		vec_push(metadata->stream_classes,
			 (struct ctf_stream_class){ .id = block->id,
						    .clock = NULL,
						    .packet_context = scopes[SCOPE_PACKET_CONTEXT],
						    .event_header = scopes[SCOPE_EVENT_HEADER],
						    .common_context = scopes[SCOPE_COMMON_CONTEXT] });
	} else if (block->kind == BLOCK_EVENT) {
		vec_push(metadata->event_classes, (struct ctf_event_class){ .id = block->id,
									    .stream_class = block->stream_id,
									    .names_stream_class = block->has_stream_id,
									    .name = block->name,
									    .own_context = scopes[SCOPE_OWN_CONTEXT],
									    .payload = scopes[SCOPE_PAYLOAD] });
	}
}

static void read_top_level(struct tsdl *tsdl)
{
	struct declared block = { .name = "", .frequency = SECOND };
	size_t outer_definitions = tsdl->definitions.count;

	while (block.kind < BLOCK_COUNT && !tsdl_eat(&tsdl->lexer, block_names[block.kind]))
		block.kind++;
	if (block.kind == BLOCK_COUNT) {
		if (!eat_declaration(tsdl))
			tsdl_expect(&tsdl->lexer, "event");
		tsdl_expect(&tsdl->lexer, ";");
		return;
	}
	for (tsdl_expect(&tsdl->lexer, "{"); !tsdl->lexer.fault.is_set && !tsdl_eat(&tsdl->lexer, "}");
	     tsdl_expect(&tsdl->lexer, ";"))
		read_statement(tsdl, &block);
	tsdl_forget(tsdl, outer_definitions);
	if (tsdl_is(&tsdl->lexer, ";"))
		keep_block(tsdl, &block);
	tsdl_expect(&tsdl->lexer, ";");
}

/*
 * Finds where to resume after a fault. Tracers indent all but the top-level declarations, so the next line that begins
 * with a letter is one.
 */
static struct slice next_declaration(struct slice rest)
{
	do
		slice_cut(&rest, '\n');
	while (rest.len && (rest.at[0] < 'a' || rest.at[0] > 'z'));
	return rest;
}

static size_t line_of(struct slice text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text.at[i] == '\n';
	return line;
}

bool tsdl_parse(struct ctf_metadata *metadata)
{
	struct slice text = text_slice(&metadata->text);
	SCOPED(tsdl) tsdl = { .lexer = tsdl_lexer_start(text), .metadata = metadata };

	while (tsdl.lexer.kind != TSDL_END || tsdl.lexer.fault.is_set) {
		if (!tsdl.lexer.fault.is_set) {
			read_top_level(&tsdl);
			continue;
		}
		struct error *fault = &tsdl.lexer.fault;
		size_t offset = (size_t)(tsdl.lexer.token.at - text.at);
		struct slice rest = next_declaration(slice_from(text, offset));

		if (metadata->faults.count < CTF_MOST_FAULTS)
			error_wrap(fault, "line %zu", line_of(text, offset));
		fault->offset = metadata->is_packetized ? NO_OFFSET : offset;
		ctf_metadata_add_fault(metadata, fault);
		if (!rest.len)
			break;
		tsdl.lexer = tsdl_lexer_start(rest);
	}
	/*
	 * A trace with one stream need not declare it. After a fault, though, the declaration may just have been lost.
	 */
	if (!metadata->stream_classes.count && !metadata->faults.count)
		vec_push(metadata->stream_classes, (struct ctf_stream_class){ 0 });
	return metadata->order;
}
