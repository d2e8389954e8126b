/*
 * The kernel's events that Perfetto has a type for. A trace gives only their numbers, so their names and fields come
 * from this table. Its rows are facts of the wire format, from the schema of Perfetto 58.2 (The Android Open Source
 * Project, Apache-2.0).
 */
#pragma once

#include "base/text/slice.h"

struct typed_event {
	uint16_t number;
	const char *system, *name; /* as the kernel has them */
	/*
	 * Each is "name:form", with spaces between. Its number is one more than that of the one before, unless it
	 * begins with "number=".
	 */
	const char *fields;
	const char *perfetto_name; /* NULL if that is @name */
};

/* A form is its letter in the table. */
enum value_form {
	FORM_INT32 = 'i',
	FORM_UINT32 = 'u',
	FORM_INT64 = 'I',
	FORM_UINT64 = 'U',
	FORM_STRING = 's',
	FORM_BYTES = 'b',
	FORM_ARGUMENTS = 'A', /* a system call's six, each as a field with the same number */
	FORM_REAL = 'r',
	/* Only trnav's own types have these; see own_form.h. */
	FORM_ADDRESS = 'p',
	FORM_ADDRESSES = 'P', /* packed, as are the next two */
	FORM_UNSIGNED_ARRAY = 'N',
	FORM_SIGNED_ARRAY = 'n',
	FORM_DEVICE = 'd', /* a dev_t in user space's layout */
};

struct typed_field {
	uint32_t number;
	struct slice name;
	enum value_form form;
};

/* They are in the order of their numbers. */
extern const struct typed_event typed_events[];
extern const size_t typed_event_count;

/* Returns NULL if the table lacks the number. */
const struct typed_event *typed_event_find(uint32_t number);

/* Does Perfetto store this field as a dev_t of user space? */
bool typed_field_is_device(const char *system, const char *name);

/* Takes the next field off a list like a typed event's. @field holds the one before, or zeros at first. */
bool typed_field_next(struct slice *fields, struct typed_field *field);
