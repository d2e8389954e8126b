/*
 * The fields of markers and trace_printk() messages; see loader/message/message.h. No recording declares them, so their
 * names and kinds are learnt in a pass over the messages. That pass needs the index, and is put off for as long as it
 * can be. Until then, any message may have a field whose name some other event declares.
 */
#pragma once

#include "base/threads/progress.h"
#include "model/trace.h"

struct messages *messages_new(const struct recording *recording);
void messages_free(struct messages *messages);

/* Waits for the index, and reads the messages that have come since the last call. Returns false if it was stopped. */
bool messages_learn(struct trace *trace, const struct progress *progress);

/* These do so only if the caller can wait and the recording has an end, and the second only if no event declares @name.
 */
void messages_learn_now(struct trace *trace);
void messages_learn_for(struct trace *trace, struct slice name);

/* While it is put off, those two do nothing. The caller must then distrust all that it reads from messages. */
void messages_put_off(struct trace *trace, bool is_put_off);

/* This is type_field() for a name that a user has given, which may also be a message's value or an argument. */
const struct field *trace_field(struct trace *trace, const struct event_type *type, struct slice name);

/* Calls @visit with the name of each field that has been learnt. */
void messages_visit_names(struct trace *trace, void (*visit)(void *context, const char *name), void *context);
