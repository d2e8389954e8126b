/* This module parses the body of a line, which says what happened: the event's name, and its values. */
#pragma once

#include "loader/message/spelling.h"
#include "loader/text/known.h"

enum { MOST_VALUES = 128 };

struct text_value {
	struct slice key;  /* not set if a form gave the value */
	struct slice text; /* within the event's text; for a function, its name, or empty if it has none */
	uint64_t number;   /* for a function, the offset in it */
	uint8_t traits;
	uint16_t unit;
};

struct parsed_event {
	const struct known_event *known;
	struct slice stem; /* the rest of its name, if the known event has one */
	uint64_t event_key;
	struct slice text;

	/* These are valid after parsed_event_read_values(). */
	uint64_t shape_key; /* the same for all lines of one event that have the same keys */
	const struct form *form;
	struct slice pairs; /* what the form's %p stands for */
	unsigned value_count;
	struct text_value values[MOST_VALUES];
	unsigned phrase_count;
	struct slice phrases[MOST_VALUES]; /* the parts of the text that are in no form and no pair */
};

/* Identifies the event, but does not read its values yet. */
void parsed_event_begin(struct parsed_event *parsed, struct slice body);
void parsed_event_begin_known(struct parsed_event *parsed, enum known_id id, struct slice text);

void parsed_event_read_values(struct parsed_event *parsed);

bool known_key_is_bare_hex(const struct known_event *known, struct slice key);
