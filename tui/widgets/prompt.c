#include "tui/widgets/prompt.h"

#include <ctype.h>

#include "model/order/position.h"
#include "tui/keys.h"
#include "tui/widgets/wrap.h"

static void replace(struct prompt *prompt, size_t from, size_t to, struct slice with)
{
	SCOPED(text) tail = { 0 };

	text_add(&tail, slice_from(text_slice(&prompt->text), to));
	prompt->text.len = from;
	text_add(&prompt->text, with);
	prompt->cursor = prompt->text.len;
	text_add(&prompt->text, text_slice(&tail));
	prompt->fault = (struct error){ 0 };
	prompt->is_refused = false;
	prompt->needs_preview = true;
}

void prompt_open(struct prompt *prompt, const struct prompt_ops *ops, void *context, const char *text)
{
	history_load(&prompt->history);
	prompt->ops = ops;
	prompt->context = context;
	prompt->recalled = prompt->history.entries.count;
	replace(prompt, 0, prompt->text.len, slice_of(text));
}

void prompt_free(struct prompt *prompt)
{
	text_free(&prompt->text);
	text_free(&prompt->draft);
	completion_free(&prompt->completion);
	history_free(&prompt->history);
}

static size_t next_character(const struct prompt *prompt, size_t at, int direction)
{
	size_t end = direction == FORWARD ? prompt->text.len : 0;

	while (at != end && (at += (size_t)direction) != end && (prompt->text.at[at] & 0xc0) == 0x80)
		continue;
	return at;
}

static size_t word_start(const struct prompt *prompt)
{
	size_t at = prompt->cursor;

	while (at && prompt->text.at[at - 1] == ' ')
		at--;
	while (at && prompt->text.at[at - 1] != ' ')
		at--;
	return at;
}

static size_t word_end(const struct prompt *prompt)
{
	size_t at = prompt->cursor;

	while (at < prompt->text.len && prompt->text.at[at] == ' ')
		at++;
	while (at < prompt->text.len && prompt->text.at[at] != ' ')
		at++;
	return at;
}

static void recall(struct prompt *prompt, int direction)
{
	size_t count = prompt->history.entries.count;

	if (prompt->recalled == count) {
		prompt->draft.len = 0;
		text_add(&prompt->draft, text_slice(&prompt->text));
	}
	for (size_t at = prompt->recalled + (size_t)direction; at <= count; at += (size_t)direction) {
		const struct history_entry *entry = at < count ? &prompt->history.entries.at[at] : NULL;
		struct slice text = entry ? slice_of(entry->text) : text_slice(&prompt->draft), rest = text;

		if (entry &&
		    (entry->kind != prompt->ops->history_kind || slice_equal(text, text_slice(&prompt->text)) ||
		     !slice_eat(&rest, text_terminated(&prompt->draft))))
			continue;
		replace(prompt, 0, prompt->text.len, text);
		prompt->recalled = at;
		return;
	}
}

static struct slice common_start(const struct completion *completion)
{
	const char *first = completion->words.at[0], *last = *vec_last(completion->words);
	size_t len = 0;

	while (first[len] && first[len] == last[len])
		len++;
	while ((first[len] & 0xc0) == 0x80)
		len--;
	return (struct slice){ first, len };
}

/* The first Tab puts in what all the choices share, and later ones go through them. */
static void complete(struct prompt *prompt, int direction)
{
	struct completion *completion = &prompt->completion;
	size_t count = completion->words.count;

	if (count > 1) {
		if (direction == BACKWARD)
			prompt->choice = (prompt->choice ? prompt->choice : count) - 1;
		else
			prompt->choice = prompt->choice + 1 < count ? prompt->choice + 1 : 0;
		replace(prompt, completion->start, prompt->cursor, slice_of(completion->words.at[prompt->choice]));
		return;
	}
	completion_free(completion);
	if (prompt->ops->complete)
		prompt->ops->complete(prompt->context, (struct slice){ text_terminated(&prompt->text), prompt->cursor },
				      completion);
	prompt->choice = completion->words.count;
	if (completion->words.count && common_start(completion).len >= prompt->cursor - completion->start)
		replace(prompt, completion->start, prompt->cursor, common_start(completion));
}

static void cancel(struct prompt *prompt)
{
	const struct prompt_ops *ops = prompt->ops;

	prompt->ops = NULL;
	if (ops->cancel)
		ops->cancel(prompt->context);
}

static void accept(struct prompt *prompt, struct error *unsaved)
{
	const struct prompt_ops *ops = prompt->ops;
	const char *text = text_terminated(&prompt->text);
	struct error cause = { 0 };

	prompt->fault = (struct error){ 0 };
	prompt->needs_preview = false;
	prompt->is_refused = !ops->accept(prompt->context, text, &prompt->fault);
	if (prompt->is_refused)
		return;
	prompt->ops = NULL;
	if (!text[0] || history_add(&prompt->history, ops->history_kind, text, &cause) || prompt->has_reported_history)
		return;
	prompt->has_reported_history = true;
	error_set(unsaved, NO_OFFSET, "the history is not saved: %s", cause.text);
}

/* Returns the byte that an action moves the cursor to, or deletes up to. */
static size_t target_of(const struct prompt *prompt, enum action action)
{
	switch (action) {
	case ACT_CURSOR_LEFT:
	case ACT_ERASE_BACK:
		return next_character(prompt, prompt->cursor, BACKWARD);
	case ACT_CURSOR_RIGHT:
	case ACT_ERASE_FORWARD:
		return next_character(prompt, prompt->cursor, FORWARD);
	case ACT_CURSOR_START:
	case ACT_ERASE_TO_START:
		return 0;
	case ACT_CURSOR_END:
	case ACT_ERASE_TO_END:
		return prompt->text.len;
	case ACT_WORD_LEFT:
	case ACT_ERASE_WORD:
		return word_start(prompt);
	case ACT_WORD_RIGHT:
		return word_end(prompt);
	default:
		return prompt->cursor;
	}
}

void prompt_take_key(struct prompt *prompt, const struct input *input, struct error *unsaved)
{
	enum action action = action_of_key(IN(PROMPT), input->name);
	size_t target = target_of(prompt, action);

	if (action != ACT_COMPLETE && action != ACT_COMPLETE_BACK)
		completion_free(&prompt->completion);
	if (action != ACT_OLDER && action != ACT_NEWER)
		prompt->recalled = prompt->history.entries.count;
	if (input->byte)
		replace(prompt, prompt->cursor, prompt->cursor, (struct slice){ &input->byte, 1 });
	else if (action == ACT_CANCEL || (action == ACT_ERASE_BACK && !prompt->text.len))
		cancel(prompt);
	else if (action == ACT_ACCEPT)
		accept(prompt, unsaved);
	else if (action == ACT_COMPLETE || action == ACT_COMPLETE_BACK)
		complete(prompt, action == ACT_COMPLETE ? FORWARD : BACKWARD);
	else if (action == ACT_OLDER || action == ACT_NEWER)
		recall(prompt, action == ACT_NEWER ? FORWARD : BACKWARD);
	else if (action >= ACT_ERASE_BACK && action <= ACT_ERASE_TO_END)
		replace(prompt, MIN(target, prompt->cursor), MAX(target, prompt->cursor), slice_of(""));
	else
		prompt->cursor = target;
}

void prompt_preview(struct prompt *prompt)
{
	if (prompt->ops && prompt->needs_preview && prompt->ops->preview)
		prompt->ops->preview(prompt->context, text_terminated(&prompt->text), &prompt->fault);
	prompt->needs_preview = false;
}

static void describe_choices(const struct prompt *prompt, int width, struct line *line)
{
	const char **words = prompt->completion.words.at;
	size_t count = prompt->completion.words.count, first = prompt->choice < count ? prompt->choice : 0;

	line_printf(line, ROLE_QUIET, " %zu choices", count);
	for (int used = line->width + text_width(slice_of(words[first])) + 3;
	     first && (used += text_width(slice_of(words[first - 1])) + 2) < width;)
		first--;
	for (size_t i = first; i < count && line->width <= width; i++) {
		line_string(line, ROLE_TEXT, "  ");
		line_string(line, i == prompt->choice ? ROLE_CURRENT : ROLE_TEXT, words[i]);
	}
}

/* A message that is too long for the row under the prompt covers as many rows above it as it needs. */
static void draw_above(const struct rect *area, enum role role, struct slice message)
{
	int rows = 0;
	SCOPED(line) line = { 0 };

	for (struct slice rest = message; rest.len; rows++)
		wrap_take_line(&rest, (size_t)area->width - 1);
	struct rect above = {
		.y = MAX(area->y - rows, 0), .x = area->x, .height = MIN(rows, area->y), .width = area->width
	};

	for (int row = 0; row < above.height; row++, line_clear(&line)) {
		line_pad(&line, 1);
		line_add(&line, role, wrap_take_line(&message, (size_t)area->width - 1));
		line_pad(&line, area->width);
		canvas_line(&above, row, &line, EMPHASIS_NONE);
	}
}

static void describe_fault(const struct prompt *prompt, int column, const struct rect *area, struct line *line)
{
	enum role role = prompt->is_refused ? ROLE_TROUBLE : ROLE_QUIET;
	int length = text_width(slice_of(prompt->fault.text));
	bool has_place = prompt->fault.offset != NO_OFFSET && column >= 0 && column < area->width;

	if (!has_place && length < area->width) {
		line_printf(line, role, " %s", prompt->fault.text);
	} else if (has_place && column + 2 + length <= area->width) {
		line_pad(line, column);
		line_printf(line, role, "^ %s", prompt->fault.text);
	} else if (has_place && length < column) {
		line_pad(line, column - length - 1);
		line_printf(line, role, "%s ^", prompt->fault.text);
	} else {
		draw_above(area, role, slice_of(prompt->fault.text));
		line_pad(line, column);
		line_string(line, role, has_place ? "^" : "");
	}
}

void prompt_insert(struct prompt *prompt, const char *text)
{
	text_string(&prompt->text, text);
	prompt->cursor = prompt->text.len;
}

void prompt_describe(struct prompt *prompt, struct line *out)
{
	if (prompt->ops->describe)
		prompt->ops->describe(prompt->context, text_terminated(&prompt->text), out);
}

void prompt_draw(struct prompt *prompt, const struct rect *area, const struct line *remark)
{
	struct slice text = text_slice(&prompt->text);
	size_t fault_at = prompt->fault.is_set ? MIN(prompt->fault.offset, text.len) : text.len;
	size_t fault_end = next_character(prompt, fault_at, FORWARD);
	SCOPED(line) line = { 0 };

	line_printf(&line, ROLE_ACCENT, " %s", prompt->ops->label);
	int margin = line.width, cursor = margin + text_width((struct slice){ text.at, prompt->cursor });
	int shift = MAX(cursor + 2 - area->width, 0);

	line_add(&line, ROLE_TEXT, (struct slice){ text.at, fault_at });
	int fault_column = line.width - shift;

	line_add(&line, prompt->is_refused ? ROLE_FAULT : ROLE_TEXT,
		 (struct slice){ text.at + fault_at, fault_end - fault_at });
	line_add(&line, ROLE_TEXT, slice_from(text, fault_end));
	line_shift(&line, margin, shift);
	canvas_line(area, 0, &line, EMPHASIS_NONE);
	canvas_cursor(area->y, cursor - shift);

	line_clear(&line);
	if (prompt->completion.words.count > 1) {
		describe_choices(prompt, area->width, &line);
	} else if (prompt->fault.is_set) {
		describe_fault(prompt, fault_column < margin ? -1 : fault_column, area, &line);
	} else {
		line_append(&line, remark);
	}
	canvas_line(area, 1, &line, EMPHASIS_NONE);
}
