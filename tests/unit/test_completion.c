/* What Tab offers at the filter prompt. */
#include "model/filter/complete.h"
#include "tests/support/check.h"
#include "tests/support/rows.h"

struct completion_case {
	const char *typed, *kept, *words;
};

static void check_cases(const char *path, const struct completion_case *cases, size_t count)
{
	struct trace *trace = must_open(path);

	trace_wait_indexed(trace);
	for (size_t i = 0; i < count; i++) {
		SCOPED(completion) completion = { 0 };
		SCOPED(text) words = { 0 };

		filter_complete(trace, NULL, slice_of(cases[i].typed), &completion);
		vec_each(word, completion.words)
			text_printf(&words, "%s%s", words.len ? " " : "", *word);
		check(strcmp(text_terminated(&words), cases[i].words) == 0 && completion.start == strlen(cases[i].kept),
		      "%s gives [%s] from %zu", cases[i].typed, words.at, completion.start);
	}
	trace_close(trace);
}

TEST(words_fit_their_place)
{
	static const struct completion_case cases[] = {
		{ "sched_sw", "", "sched_switch" },
		{ "IRQ_V", "", "irq_vectors" },
		{ "irq,sched_wak", "irq,", "sched_wakeup sched_wakeup_new sched_waking" },
		{ "sched:sched_sw", "", "sched:sched_switch" },
		{ "sched/sched_sw", "", "sched/sched_switch" },
		{ "sched_switch: ", "sched_switch: ",
		  "next_comm next_pid next_prio prev_comm prev_pid prev_prio prev_state" },
		{ "sched_switch:next_c", "sched_switch:", "next_comm" },
		{ "(sched_switch: prev_pid > 0) || hrt", "(sched_switch: prev_pid > 0) || ", "hrtimer_expire_entry" },
		{ "sched_switch: CPU == 1 && T", "sched_switch: CPU == 1 && ", "TASK TEXT TIME" },
		{ "target_", "", "target_cpu" },
		{ "prev_prio < next_pr", "prev_prio < ", "next_prio" },
		{ "COMM == cycl", "COMM == ", "\"cyclictest\"" },
		{ "next_comm != \"w-k", "next_comm != ", "\"w-known\"" },
		{ "softirq_entry: vec == NET", "softirq_entry: vec == ", "\"NET_RX\" \"NET_TX\"" },
		{ "prev_state & D", "prev_state & ", "D" },
		{ "ret == -ENOEN", "ret == -", "ENOENT" },
		{ "TEXT ~ \"sched_sw", "TEXT ~ ", "" },
	};

	check_cases("tests/data/cyclictest.dat", cases, COUNT_OF(cases));
}

TEST(elements_come_once_their_array_is_named)
{
	static const struct completion_case cases[] = {
		{ "sys_enter: ar", "sys_enter: ", "args" },
		{ "sys_enter: args", "sys_enter: ", "args args[0] args[1] args[2] args[3] args[4] args[5]" },
		{ "args[", "", "args[0] args[1] args[2] args[3] args[4] args[5]" },
		{ "sys_enter:args[4", "sys_enter:", "args[4]" },
		{ "args[0] == args[1", "args[0] == ", "args[1]" },
		{ "id[", "", "" },
		{ "id == opena", "id == ", "\"openat\" \"openat2\"" },
		{ "args[2] & O_CR", "args[2] & ", "O_CREAT" },
	};

	check_cases("tests/data/raw-syscalls.dat", cases, COUNT_OF(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(words_fit_their_place),
		cmocka_unit_test(elements_come_once_their_array_is_named),
	};

	return cmocka_run_group_tests_name("completion", tests, NULL, NULL);
}
