/* This is the part of the prescan that collects the kinds of line, and the functions that they name. */
#pragma once

#include "loader/message/skeleton.h"
#include "loader/message/template.h"
#include "loader/text/line_reader.h"

struct prescan_result;

/* A shape is an event with one list of keys. Each becomes an event type. */
struct shape {
	uint64_t key, event_key;   /* both from key_with_columns() */
	const char *name, *system; /* the system is empty unless the line tells it */
	const struct known_event *known;
	bool has_flags, has_preempt_count, has_process, has_chain, has_form;
	unsigned value_count;
	struct slice *keys;
	struct spelling *spellings;
	uint32_t template_number; /* IDMAP_ABSENT if no line of it has had a phrase */
	uint64_t template_key;
	struct text_type *type; /* NULL until it is declared */
};

/* All the shapes of an event share one template. */
struct event_templates {
	struct idmap keys;
	VEC(struct template) all;
};

/* These are the skeletons whose lines have nothing more to teach. */
struct known_skeletons {
	struct skeletons table;
	VEC(struct known_skeleton {
		uint32_t shape;
		bool has_phrases;
	}) all;
};

/* Learns from the event that @reader has just read, and returns the number of its shape. */
uint32_t shapes_note(struct prescan_result *result, struct line_reader *reader);
void shapes_merge(struct prescan_result *sum, const struct prescan_result *part);
void shapes_free(struct prescan_result *result);
