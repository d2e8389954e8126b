#include "model/diff/condition.h"

#include <math.h>

/* Returns FIGURES if the topic is not the condition's, or lacks its figure. */
static enum figure figure_in(const struct diff_condition *condition, unsigned topic)
{
	for (enum figure figure = 0; figure < FIGURES && slice_is(condition->kind, topic_name(topic)); figure++)
		if (figure_name(topic, figure) && slice_is(condition->figure, figure_name(topic, figure)))
			return figure;
	return FIGURES;
}

static void list_word(const char *word, struct string_table *listed, struct text *out)
{
	if (!word || string_table_find(listed, slice_of(word)) != IDMAP_ABSENT)
		return;
	string_table_add(listed, slice_of(word));
	text_printf(out, "%s%s", out->len ? ", " : "", word);
}

/* Returns FIGURES after an error. */
static enum figure check_words(const struct diff_condition *condition, const char *typed, struct error *err)
{
	SCOPED(string_table) listed = { 0 };
	SCOPED(text) kinds = { 0 };
	SCOPED(text) figures = { 0 };

	for (unsigned topic = 0; topic < topic_count(); topic++) {
		if (figure_in(condition, topic) != FIGURES)
			return figure_in(condition, topic);
		list_word(topic_name(topic), &listed, &kinds);
		for (enum figure figure = 0; figure < FIGURES && slice_is(condition->kind, topic_name(topic)); figure++)
			list_word(figure_name(topic, figure), &listed, &figures);
	}
	if (figures.len)
		error_set(err, (uint64_t)(condition->figure.at - typed), "expected one of: %s",
			  text_terminated(&figures));
	else
		error_set(err, (uint64_t)(condition->kind.at - typed), "expected one of: %s", text_terminated(&kinds));
	return FIGURES;
}

static bool parse_number(struct slice text, double *number)
{
	SCOPED(text) digits = { 0 };
	char *end;

	text_add(&digits, text);
	*number = strtod(text_terminated(&digits), &end);
	return text.len && strspn(digits.at, "0123456789.") == text.len && !*end;
}

static bool parse_limit(struct diff_condition *condition, struct slice rest, enum figure figure, bool is_in_ticks)
{
	bool is_negative = slice_eat(&rest, "-"), has_sign = is_negative || slice_eat(&rest, "+");
	int64_t duration;

	condition->limit_kind = has_sign ? LIMIT_DIFFERENCE : LIMIT_VALUE;
	if (rest.len && rest.at[rest.len - 1] == '%') {
		rest.len--;
		condition->limit_kind = LIMIT_PERCENT;
		/* Nobody means a growth of under 20% by "< 20%". */
		is_negative |= !has_sign && !condition->is_upward;
	}
	if (condition->limit_kind == LIMIT_PERCENT || !figure_is_time(figure)) {
		if (!parse_number(rest, &condition->limit))
			return false;
	} else if (duration_parse(rest, is_in_ticks, &duration, &(struct error){ 0 })) {
		condition->limit = (double)duration;
	} else {
		return false;
	}
	condition->limit *= is_negative ? -1 : 1;
	return true;
}

/* A name may have any character, so the condition is read from its end. */
bool diff_condition_parse(struct diff_condition *condition, const char *typed, bool is_in_ticks, struct error *err)
{
	struct slice whole = slice_trim(slice_of(typed));
	bool must_be_sure = slice_eat(&whole, "sure ");
	size_t sign = whole.len;

	*condition = (struct diff_condition){ .is_any = slice_is(whole, "any"), .must_be_sure = must_be_sure };
	if (condition->is_any)
		return true;
	while (sign && whole.at[sign - 1] != '>' && whole.at[sign - 1] != '<')
		sign--;
	struct slice subject = slice_trim((struct slice){ whole.at, sign - !!sign }),
		     limit = slice_trim(slice_from(whole, sign));
	const char *space = memrchr(subject.at, ' ', subject.len);

	if (!space)
		return error_set(err, 0, "expected a condition such as 'wakeup:cyclictest p99 > +20%%', or 'any'");
	condition->is_upward = whole.at[sign - 1] == '>';
	condition->figure = slice_from(subject, (size_t)(space + 1 - subject.at));
	condition->name = slice_trim((struct slice){ subject.at, (size_t)(space - subject.at) });
	condition->kind = slice_cut(&condition->name, ':');
	enum figure figure = check_words(condition, typed, err);

	return figure != FIGURES &&
	       (parse_limit(condition, slice_trim(limit), figure, is_in_ticks) ||
		error_set(err, (uint64_t)(limit.at - typed),
			  "expected a change such as +20%% or %s, or a value such as %s",
			  figure_is_time(figure) ? "+5ms" : "+5", figure_is_time(figure) ? "5ms" : "5"));
}

static bool is_about(const struct diff_condition *condition, const struct diff_item *item)
{
	enum figure figure = figure_in(condition, item->topic);

	if (figure == FIGURES || item->is_apart || item_is_by_task(item) ||
	    (condition->name.len && !item_has_name(item, condition->name)))
		return false;
	return !isnan(item->figures[figure].values[AFTER]) &&
	       (condition->limit_kind == LIMIT_VALUE || !isnan(item->figures[figure].values[BEFORE]));
}

static bool is_past_limit(const struct diff_condition *condition, const struct comparison_result *result)
{
	double limit = condition->limit;

	if (condition->limit_kind == LIMIT_PERCENT)
		limit = result->values[BEFORE] * (1 + limit / 100);
	else if (condition->limit_kind == LIMIT_DIFFERENCE)
		limit += result->values[BEFORE];
	return condition->is_upward ? result->values[AFTER] > limit : result->values[AFTER] < limit;
}

struct condition_outcome diff_condition_check(const struct diff_condition *condition, const struct diff *diff)
{
	struct condition_outcome outcome = { .matches = condition->is_any ? diff->compared : 0 };

	vec_each(finding, diff->findings)
		if (condition->is_any && finding->is_sure && finding->cost > 0)
			vec_push(outcome.sure,
				 (struct diff_change){ .item = finding->item, .figure = finding->figure });
	vec_each(item, diff->items)
		outcome.matches += !condition->is_any && is_about(condition, item);
	vec_each(item, diff->items) {
		if (condition->is_any || !is_about(condition, item))
			continue;
		struct diff_change change = { .item = item, .figure = figure_in(condition, item->topic) };
		const struct comparison_result *result = &item->figures[change.figure];

		if (!is_past_limit(condition, result))
			continue;
		/* The question was asked beforehand, so only the items that it is about share the level. */
		if (condition->limit_kind == LIMIT_VALUE || item_has_changed(item, change.figure) ||
		    result->chance * (double)outcome.matches <= DIFF_LEVEL)
			vec_push(outcome.sure, change);
		else
			vec_push(outcome.unsure, change);
	}
	outcome.holds = outcome.sure.count || (outcome.unsure.count && !condition->must_be_sure);
	return outcome;
}

void condition_outcome_free(struct condition_outcome *outcome)
{
	vec_free(outcome->sure);
	vec_free(outcome->unsure);
}
