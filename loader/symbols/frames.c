#include "loader/symbols/frames.h"

#include "base/text/number.h"
#include "base/text/short_name.h"
#include "loader/symbols/mappings.h"

enum { FRAME_CACHE_SIZE = 4096 };

struct cached_frame {
	const struct target *target;
	uint64_t state; /* of the mappings; 0 for a kernel that has none */
	struct frame frame;
};

static const char nothing[TEXT_SLACK + 1];
static const char truncated[sizeof(TRUNCATED_FRAME) + TEXT_SLACK] = TRUNCATED_FRAME;
static const struct frame truncation = { .name = { truncated, sizeof(TRUNCATED_FRAME) - 1 },
					 .module = { .at = nothing } };

struct frames frames_of_stack(struct printer *printer, const struct event_type *type, struct slice payload)
{
	struct frames frames = { .printer = printer,
				 .words = stack_words(type, payload),
				 .word_size = type->target->long_size,
				 .place.privilege =
					 type->role == ROLE_KERNEL_STACK ? PRIVILEGE_KERNEL : PRIVILEGE_USER };
	const struct field *process =
		type->role == ROLE_USER_STACK && type->target->mappings ? type_field(type, slice_of("tgid")) : NULL;
	uint64_t id;

	printer->target = type->target;
	if (process && field_integer(process, payload, &id)) {
		frames.place.process = (int32_t)id;
		frames.is_mapped = true;
	}
	return frames;
}

struct frames frames_of_kernel_words(struct printer *printer, struct slice words)
{
	return (struct frames){ .printer = printer,
				.words = words,
				.word_size = printer->target->long_size,
				.place.privilege = PRIVILEGE_KERNEL };
}

struct frames frames_of_sample(struct printer *printer, const struct event_type *type, const struct code_place *place,
			       struct slice chain)
{
	printer->target = type->target;
	return (struct frames){ .printer = printer,
				.words = chain,
				.word_size = sizeof(uint64_t),
				.place = *place,
				.is_chain = true,
				.is_mapped = true };
}

static struct frame bare_frame(uint64_t address)
{
	return (struct frame){ .address = address, .name = { .at = nothing }, .module = { .at = nothing } };
}

/*
 * A symbol reaches to the next one, so it could match an address in code that kallsyms does not list. It must therefore
 * start inside @mapping. That is NULL for the kernel's startup code, and for modules that were loaded during the
 * recording.
 */
static bool find_kernel_symbol(struct printer *printer, const struct mapping *mapping, struct slice module,
			       uint64_t address, struct symbol *found)
{
	if (!symbols_find_last_alias(target_symbols(printer->target), address, found) || !found->is_code ||
	    (mapping && found->address < mapping->start))
		return false;
	return !mapping || mapping->kind == MAPPING_KERNEL ? !found->module.len : slice_equal(found->module, module);
}

/* This is also used before the mappings are known, so that the kernel's names are shown during a scan. */
static struct frame unmapped_kernel_frame(struct printer *printer, uint64_t address)
{
	struct symbol symbol;

	return find_kernel_symbol(printer, NULL, slice_of(""), address, &symbol)
		       ? (struct frame){ .address = address,
					 .name = symbol.name,
					 .module = symbol.module,
					 .offset = address - symbol.address }
		       : bare_frame(address);
}

static int32_t process_of(const struct code_place *place)
{
	return place->privilege == PRIVILEGE_KERNEL ? KERNEL_PROCESS : place->process;
}

/* @frame has the file offset. In compiled code that is the address itself, which needs no file's name. */
static struct frame user_frame(struct binary *binary, struct frame frame)
{
	struct symbol symbol;

	frame.binary = binary;
	frame.file_offset = frame.offset;
	if (binary_find(binary, frame.file_offset, &symbol)) {
		frame.name = symbol.name;
		frame.offset -= symbol.address;
	} else if (binary->is_jit) {
		frame.module.len = 0;
		frame.offset = 0;
	}
	return frame;
}

static struct frame resolve(struct printer *printer, const struct code_place *place, uint64_t address)
{
	struct mappings *mappings = printer->target->mappings;
	struct mapping mapping;
	struct binary *binary = mappings_find(mappings, process_of(place), place->moment, address, &mapping);
	struct symbol symbol;

	if (!binary && process_of(place) == KERNEL_PROCESS)
		return unmapped_kernel_frame(printer, address);
	if (!binary || mapping.kind == MAPPING_UNNAMED)
		return bare_frame(address);
	struct frame frame = { .address = address,
			       .name = { .at = nothing },
			       .module = binary->name,
			       .offset = address - mapping.start + mapping.offset };

	if (mapping.kind == MAPPING_FUNCTION)
		return (struct frame){
			.address = address, .name = binary->name, .module = { .at = nothing }, .offset = frame.offset
		};
	if (mapping.kind == MAPPING_FILE)
		return user_frame(binary, frame);
	if (find_kernel_symbol(printer, &mapping, binary->name, address, &symbol))
		return (struct frame){ .address = address,
				       .name = symbol.name,
				       .module = symbol.module,
				       .offset = address - symbol.address };
	return frame;
}

/*
 * Looking up a frame is slow, so each printer has a direct-mapped cache, keyed by the address and the state of the
 * mappings. One extra entry at its end holds a frame that cannot be looked up.
 */
static const struct frame *mapped_frame(struct frames *frames, uint64_t address)
{
	struct printer *printer = frames->printer;
	const struct code_place *place = &frames->place;

	if (UNLIKELY(!frames->knows_state)) {
		struct mappings *mappings =
			printer->cannot_wait ? printer->target->mappings : target_mappings(printer->target);
		bool is_unknown = place->privilege == PRIVILEGE_OTHER ||
				  (place->privilege == PRIVILEGE_USER && place->process < 0);

		frames->knows_state = true;
		frames->state =
			!mappings || is_unknown ? 0 : mappings_state(mappings, process_of(place), place->moment);
	}
	if (UNLIKELY(!printer->frames))
		printer->frames = NEW_ARRAY(struct cached_frame, FRAME_CACHE_SIZE + 1);
	if (UNLIKELY(!frames->state) && place->privilege != PRIVILEGE_KERNEL) {
		printer->frames[FRAME_CACHE_SIZE].frame = bare_frame(address);
		return &printer->frames[FRAME_CACHE_SIZE].frame;
	}
	struct cached_frame *cached = &printer->frames[idmap_hash(address ^ frames->state << 6) % FRAME_CACHE_SIZE];

	if (UNLIKELY(cached->state != frames->state || cached->frame.address != address ||
		     cached->target != printer->target))
		*cached = (struct cached_frame){ .target = printer->target,
						 .state = frames->state,
						 .frame = frames->state ? resolve(printer, place, address)
									: unmapped_kernel_frame(printer, address) };
	return &cached->frame;
}

const struct frame *frame_at_place(struct printer *printer, const struct code_place *place)
{
	return mapped_frame(&(struct frames){ .printer = printer, .place = *place }, place->ip);
}

static const struct frame *stack_frame(struct frames *frames, uint64_t address)
{
	struct printer *printer = frames->printer;

	const struct symbol *symbol =
		frames->place.privilege == PRIVILEGE_KERNEL ? printer_symbol(printer, address) : NULL;

	frames->plain = symbol ? (struct frame){ .address = address,
						 .name = symbol->name,
						 .module = symbol->module,
						 .offset = printer_relocate(printer, address) - symbol->address }
			       : bare_frame(address);
	return &frames->plain;
}

static enum privilege privilege_after(uint64_t word)
{
	if (word == CHAIN_KERNEL)
		return PRIVILEGE_KERNEL;
	return word == CHAIN_USER ? PRIVILEGE_USER : PRIVILEGE_OTHER;
}

const struct frame *frames_next(struct frames *frames)
{
	while (frames->words.len >= frames->word_size) {
		uint64_t word = load_unsigned(frames->words.at, frames->word_size, frames->printer->target->swap);

		frames->words = slice_from(frames->words, frames->word_size);
		if (UNLIKELY(word == TRAMPOLINE_MARKER) && frames->place.privilege == PRIVILEGE_KERNEL)
			continue;
		if (!frames->is_mapped)
			return stack_frame(frames, word);
		if (LIKELY(word < CHAIN_FIRST_MARKER) || !frames->is_chain)
			return mapped_frame(frames, word);
		if (word == CHAIN_USER_DEFERRED)
			break;
		if (word == CHAIN_TRUNCATED)
			return &truncation;
		frames->place.privilege = privilege_after(word);
		frames->knows_state = false;
	}
	return NULL;
}

static void put_offset(struct slice base, uint64_t offset, struct text *out)
{
	text_add_padded(out, base);
	text_string(out, "+0x");
	text_hex(out, offset, 1);
}

void frame_print_name(const struct frame *frame, struct text *out)
{
	if (frame->name.len)
		text_add_padded(out, frame->name);
	else if (frame->module.len)
		put_offset(frame->module, frame->offset, out);
	else
		text_prefixed_hex(out, frame->address);
}

void frame_print_fully(const struct frame *frame, struct text *out)
{
	/* A text names a frame that has no function by its file and offset. */
	if (!frame->name.len || frame == &truncation || (!frame->offset && slice_contains(frame->name, "+0x"))) {
		frame_print_name(frame, out);
		return;
	}
	put_offset(frame->name, frame->offset, out);
	if (frame->module.len) {
		bool has_brackets = frame->module.at[0] == '[';

		text_string(out, has_brackets ? " " : " [");
		text_add_padded(out, frame->module);
		text_string(out, has_brackets ? "" : "]");
	}
}

void frame_print_within(const struct frame *frame, size_t width, struct text *out)
{
	enum { SHORTEST_NAME = 32, OFFSET_AND_BRACKETS = sizeof("+0x123 []") };
	size_t room = MAX(width - MIN(width, frame->module.len + OFFSET_AND_BRACKETS), SHORTEST_NAME);
	struct frame shortened = *frame;
	SCOPED(text) name = { 0 };

	if (frame->name.len <= room || !frame->binary) {
		frame_print_fully(frame, out);
		return;
	}
	short_name(frame->name, room, "...", &name);
	shortened.name = text_slice(&name);
	frame_print_fully(&shortened, out);
}

void frames_print(struct frames frames, const char *before, const char *between, struct text *out)
{
	for (const struct frame *frame; (frame = frames_next(&frames)); before = between) {
		text_string(out, before);
		frame_print_name(frame, out);
	}
}
