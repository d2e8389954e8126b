/*
 * This module walks the frames of a stack event or of a sample's call chain, innermost first. A frame gets a name only
 * if that name is certain.
 */
#pragma once

#include "loader/event/sample.h"
#include "loader/print/printer.h"

/* A kernel stack has this in place of an address in an ftrace trampoline. It is not a frame. */
enum { TRAMPOLINE_MARKER = 0x7fffffff };

/* This is the last frame of a stack that could not be unwound to its end. */
#define TRUNCATED_FRAME "[truncated]"

struct frame {
	uint64_t address;
	struct slice name, module; /* either may be empty; both are safe to display, with readable slack */
	uint64_t offset;	   /* from the function; if that has no name, from the module */
	struct binary *binary;	   /* NULL unless it is in user space, and its file is known */
	uint64_t file_offset;
};

struct frames {
	struct printer *printer;
	struct slice words;
	unsigned word_size;
	struct code_place place; /* its privilege is that of the next frame */
	bool is_chain;		 /* it may have markers */
	bool is_mapped;		 /* its addresses are looked up in the mappings */
	/* The members below are private. */
	uint64_t state; /* of the mappings */
	bool knows_state;
	struct frame plain;
};

/* These two set the printer's target to that of the type. */
struct frames frames_of_stack(struct printer *printer, const struct event_type *type, struct slice payload);
struct frames frames_of_sample(struct printer *printer, const struct event_type *type, const struct code_place *place,
			       struct slice chain);

/* This uses the target that the printer already has. */
struct frames frames_of_kernel_words(struct printer *printer, struct slice words);

/* Returns NULL after the last frame. The result is valid until the printer is next used. */
const struct frame *frames_next(struct frames *frames);

/* Returns the frame of the sampled instruction. It is valid until the printer is next used. */
const struct frame *frame_at_place(struct printer *printer, const struct code_place *place);

/* Prints "schedule"; or failing that "libc.so.6+0x7b6fd"; or failing that the address. */
void frame_print_name(const struct frame *frame, struct text *out);

/* Prints the names of the remaining frames, with @before ahead of the first and @between ahead of the others. */
void frames_print(struct frames frames, const char *before, const char *between, struct text *out);

/* This is frame_print_name() with the offset and the module: "ext4_sync_file+0x1b [ext4]". */
void frame_print_fully(const struct frame *frame, struct text *out);

/* This is frame_print_fully() with the function's name shortened, so that all takes about @width characters. */
void frame_print_within(const struct frame *frame, size_t width, struct text *out);
