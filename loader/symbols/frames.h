/* The frames of a stack event or of a sample's call chain, innermost first, with such names as are proven. */
#pragma once

#include "loader/event/sample.h"
#include "loader/print/printer.h"

/* What a kernel stack has in place of an address in ftrace's own code. It is no frame. */
enum { TRAMPOLINE_MARKER = 0x7fffffff };

struct frame {
	uint64_t address;
	struct slice name, module; /* either may be empty; both are safe to display, with readable slack */
	uint64_t offset;	   /* from the function; if that has no name, from the module */
};

struct frames {
	struct printer *printer;
	struct slice words;
	unsigned word_size;
	struct code_place place; /* its privilege is that of the next frame */
	bool is_chain;
	/* The walk's own. */
	const struct mapping *state;
	bool knows_state;
	struct frame plain;
};

/* These leave the printer set for the type's target. */
struct frames frames_of_stack(struct printer *printer, const struct event_type *type, struct slice payload);
struct frames frames_of_sample(struct printer *printer, const struct event_type *type, const struct code_place *place,
			       struct slice chain);

/* Of the target that the printer is set for. */
struct frames frames_of_kernel_words(struct printer *printer, struct slice words);

/* NULL after the last. Valid until the printer is next used. */
const struct frame *frames_next(struct frames *frames);

/* Where the task was. Valid likewise. */
const struct frame *frame_at_place(struct printer *printer, const struct code_place *place);

/* "schedule"; failing that "libc.so.6+0x7b6fd"; failing that the address. */
void frame_print_name(const struct frame *frame, struct text *out);

/* The names of all that are left, with @before the first and @between the others. */
void frames_print(struct frames frames, const char *before, const char *between, struct text *out);

/* As frame_print_name(), with the offset and the module: "ext4_sync_file+0x1b [ext4]". */
void frame_print_fully(const struct frame *frame, struct text *out);
