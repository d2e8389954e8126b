#include "model/messages.h"

#include "loader/btf/arguments.h"
#include "loader/message/message.h"
#include "model/pass/block_pass.h"

struct messages {
	struct message_field *layouts; /* by type; zeroed for one that is no message */
	bool has_types, is_put_off;

	pthread_mutex_t lock;
	struct template template;
	uint32_t blocks_learnt; /* those with a lower serial number */
	bool is_whole;
};

struct learner {
	struct skeletons skeletons;
	struct template template;
};

struct learning {
	struct trace *trace;
	struct learner *learners; /* by worker */
	uint32_t first_block, end_block;
};

struct messages *messages_new(const struct recording *recording)
{
	struct messages *messages = NEW(struct messages);

	messages->layouts = NEW_ARRAY(struct message_field, recording->catalog.types.count);
	vec_each(type, recording->catalog.types) {
		if (type_is_message(*type)) {
			messages->layouts[(*type)->number] = message_layout(*type);
			messages->has_types = true;
		}
	}
	pthread_mutex_init(&messages->lock, NULL);
	return messages;
}

void messages_free(struct messages *messages)
{
	template_free(&messages->template);
	free(messages->layouts);
	free(messages);
}

static bool has_messages(const struct messages *messages, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (messages->layouts[summary->dictionary[i].type].type)
			return true;
	return false;
}

static bool learn_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
			const struct row_bitmap *selected)
{
	const struct learning *learning = context;
	struct trace *trace = learning->trace;
	struct learner *learner = &learning->learners[worker];

	(void)formatter;
	(void)selected;
	if (block->serial < learning->first_block || block->serial >= learning->end_block ||
	    !has_messages(trace->messages, block_summary(block)))
		return true;
	struct cached_block *cached = cache_get(&trace->cache, block);

	vec_each(event, cached->events.rows) {
		const struct message_field *layout = &trace->messages->layouts[event->type];

		if (layout->type)
			message_learn(layout, events_payload(&cached->events, event), &learner->skeletons,
				      &learner->template);
	}
	cache_drop(&trace->cache, cached);
	return true;
}

bool messages_learn(struct trace *trace, const struct progress *progress)
{
	struct messages *messages = trace->messages;
	bool grows = trace_grows(trace);

	if (!messages->has_types || messages->is_whole)
		return true;
	struct event_range range = event_range_whole(trace, NULL);
	struct learning learning = { .trace = trace,
				     .learners = NEW_ARRAY(struct learner, pool_threads(trace->pool)),
				     .first_block = messages->blocks_learnt,
				     .end_block = grows ? trace->recording->block_count : UINT32_MAX };
	bool is_done = block_pass_run(&range, learn_block, &learning, progress);

	pthread_mutex_lock(&messages->lock);
	for (unsigned i = 0; i < pool_threads(trace->pool); i++) {
		if (is_done)
			template_merge(&messages->template, &learning.learners[i].template);
		template_free(&learning.learners[i].template);
		skeletons_free(&learning.learners[i].skeletons);
	}
	if (is_done) {
		messages->blocks_learnt = learning.end_block;
		messages->is_whole = !grows;
	}
	pthread_mutex_unlock(&messages->lock);
	free(learning.learners);
	return is_done;
}

void messages_learn_now(struct trace *trace)
{
	if (trace->is_scan_awaited && !trace_grows(trace) && !trace->messages->is_put_off)
		messages_learn(trace, NULL);
}

void messages_put_off(struct trace *trace, bool is_put_off)
{
	trace->messages->is_put_off = is_put_off;
}

static bool is_declared(const struct trace *trace, struct slice name)
{
	vec_each(type, trace->recording->catalog.types)
		if (type_declared_field(*type, name))
			return true;
	return false;
}

void messages_learn_for(struct trace *trace, struct slice name)
{
	if (!is_declared(trace, name))
		messages_learn_now(trace);
}

static bool is_identifier(struct slice name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!is_word_letter(name.at[i]))
			return false;
	return name.len;
}

const struct field *trace_field(struct trace *trace, const struct event_type *type, struct slice name)
{
	struct messages *messages = trace->messages;
	const struct field *field = type_field(type, name);

	/* Many recordings have BTF but no arguments, so a name that needs no check must not have it read. */
	if (!field && type->call)
		return argument_placeholder(type, name, is_declared(trace, name));
	if (field || !messages->layouts[type->number].type || !is_identifier(name))
		return field;
	pthread_mutex_lock(&messages->lock);
	const struct template_word *word = template_field(&messages->template, name);

	if (word || (!messages->is_whole && (trace_grows(trace) || is_declared(trace, name))))
		field = message_field_of(type, name, word);
	pthread_mutex_unlock(&messages->lock);
	return field;
}

void messages_visit_names(struct trace *trace, void (*visit)(void *context, const char *name), void *context)
{
	struct messages *messages = trace->messages;
	SCOPED(text) name = { 0 };

	pthread_mutex_lock(&messages->lock);
	vec_each(word, messages->template.words) {
		name.len = 0;
		template_word_name(word, &name);
		if (template_word_is_field(&messages->template, word))
			visit(context, text_terminated(&name));
	}
	pthread_mutex_unlock(&messages->lock);
}
