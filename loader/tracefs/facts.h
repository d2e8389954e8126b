/* What a tracefs tells beside its events and their formats: the layout of pages, the clock, symbols, strings, names. */
#pragma once

#include "loader/tracefs/tracefs.h"

/* Reads them all, and adds the buffer. */
bool facts_open(struct tracefs *tracefs, struct error *err);

/*
 * Reads again what the kernel adds to, if it is time for that or @is_last. New task names are staged. It returns true
 * if there are new printk formats, which facts_declare() then adds.
 */
bool facts_look(struct tracefs *tracefs, bool is_last);
void facts_declare(struct tracefs *tracefs);

/* Notes the losses that no page has told of. */
void facts_conclude(struct tracefs *tracefs);

bool facts_load_text(struct source *source, uint32_t number, struct text *out, struct error *err);
