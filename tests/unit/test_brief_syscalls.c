/* The short text of system calls, against what the recorded programs did. */
#include "loader/kernel/syscall_table.h"
#include "model/brief/syscalls.h"
#include "model/syscalls/arguments.h"
#include "tests/support/check.h"
#include "tests/support/rows.h"
#include "tests/support/scratch.h"

/* Appends the short text and a newline, if the row is a call's. */
static bool add_brief(struct formatter *formatter, const struct row *row, struct text *out)
{
	size_t start = out->len, first_part;

	if (!brief_syscall(formatter, row, out, &first_part))
		return false;
	struct slice brief = slice_from(text_slice(out), start);

	check(first_part == slice_cut(&brief, '(').len, "the first part of %s has %zu bytes",
	      text_terminated(out) + start, first_part);
	text_char(out, '\n');
	return true;
}

/* Checks that the calls of @task, or of all if it is 0, have each of the runs of lines. NULL ends them. */
static void check_calls(const char *path, int32_t task, const char *const *runs)
{
	struct trace *trace = must_open(path);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(seen_rows) rows = rows_of(trace, NULL);
	SCOPED(text) lines = { 0 };

	text_char(&lines, '\n');
	vec_each(seen, rows.all) {
		SCOPED(held_row) held = trace_row(trace, &seen->position);

		if (!task || held.row.task == task)
			add_brief(formatter, &held.row, &lines);
	}
	for (; *runs; runs++) {
		SCOPED(text) run = { 0 };

		text_printf(&run, "\n%s\n", *runs);
		check(strstr(text_terminated(&lines), text_terminated(&run)), "%s lacks %s", path, *runs);
	}
	formatter_return(formatter);
	trace_close(trace);
}

#define CHECK_CALLS(path, task, ...) check_calls(path, task, (const char *const[]){ __VA_ARGS__, NULL })

/* strace printed the same for another run of this program, but for its addresses and what they point at. */
TEST(raw_calls_read_as_in_strace)
{
	CHECK_CALLS("tests/data/raw-syscalls.dat", 0, "brk(NULL)\nbrk = 0x1c185000",
		    "arch_prctl(ARCH_SET_FS, 0x1c185380)",
		    "getrandom(0x4ad290, 8, GRND_NONBLOCK)\ngetrandom = -11 EAGAIN",
		    "mprotect(0x4a2000, 16384, PROT_READ)\nmprotect = 0",
		    "openat(AT_FDCWD, 0x47a00c, O_RDONLY|O_CLOEXEC)\nopenat = -2 ENOENT", "mkdir(0x47a01b, 0755)",
		    "mmap(NULL, 8192, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0)\nmmap = 0x7ff00a0b9000",
		    "socket(AF_INET, SOCK_STREAM, IPPROTO_IP)\nsocket = 3", "connect = -111 ECONNREFUSED\nclose(3)",
		    "kill(99999, SIGTERM)\nkill = -3 ESRCH", "getpid()");
}

TEST(one_argument_decides_which_others_there_are)
{
	CHECK_CALLS("tests/data/causes/inheritance.dat", 176,
		    "futex(0x10bd400, FUTEX_LOCK_PI_PRIVATE, NULL)\nfutex = 0",
		    "futex(0x10bd400, FUTEX_UNLOCK_PI_PRIVATE)");
	/* This is pthread_join() of task 222. */
	CHECK_CALLS("tests/data/causes/lock.dat", 220,
		    "futex(0x7f7a3a3b4990, FUTEX_WAIT_BITSET|FUTEX_CLOCK_REALTIME, 222, NULL, FUTEX_BITSET_MATCH_ANY)");
}

TEST(each_architecture_has_its_own_numbers_and_constants)
{
	CHECK_CALLS("tests/data/armv7l-events.dat", 0,
		    "openat(AT_FDCWD, 0x196319c, O_WRONLY|O_CREAT|O_TRUNC|O_LARGEFILE, 0666)", "set_tls(0xb6f14300)",
		    "clone(CLONE_CHILD_CLEARTID|CLONE_CHILD_SETTID|SIGCHLD, NULL, NULL, NULL, 0xb6f13e68)");
	CHECK_CALLS("tests/data/s390x-lost.dat", 0, "openat(AT_FDCWD, 0x3ffd10791a0, O_RDONLY|O_CLOEXEC)",
		    "mmap(0x3ffd1078e60)", "wait4 = -10 ECHILD");
}

TEST(recorded_strings_take_the_place_of_pointers)
{
	CHECK_CALLS("tests/data/new-kernels/syscalls-7.2.dat", 0,
		    "openat(AT_FDCWD, \"/etc/ld.so.cache\", O_RDONLY|O_CLOEXEC)", "write(3, \"named-by-main\", 13)",
		    "renameat2(AT_FDCWD, \"/data/f164\", AT_FDCWD, \"/data/g164\", RENAME_NOREPLACE)",
		    "listns = -22 EINVAL\nlistns = -22 EINVAL", "syscall_472 = -38 ENOSYS");
}

/* To a 64-bit program these numbers are munmap, writev, fstat, close, stat, sync, lstat and write. */
TEST(a_32_bit_program_has_its_own_numbers)
{
	CHECK_CALLS(
		"tests/data/compat.dat", 347,
		"rt_sigprocmask = 0\nexecve(0x5563e0d538e0, 0x5563e0d53900, 0x5563e0d53910)\nexecve = 0\n"
		"getpid()\ngetpid = 347\nopen(0x804a000, O_RDONLY)\nopen = 3\nread(3, 0xffb0a6f0, 8)\nread = 8\n"
		"write(1, 0x804a00e, 3)\nwrite = 3\nnanosleep(0xffb0a6e8, NULL)\nnanosleep = 0\nclose(3)\nclose = 0\n"
		"getpid()\ngetpid = 347\nexit(0)");
}

/* These are that program's last calls, in which nothing looks like an address of 32 or of 64 bits. */
TEST(a_name_that_nothing_confirms_is_marked)
{
	CHECK_CALLS("tests/data/compat-alone.dat", 347, "sync? = 0\nlstat?(0x3, NULL)\nlstat? = 0");
}

static size_t check_any_order(struct trace *trace)
{
	struct formatter *forward = formatter_borrow(trace, PRINT_ONE_LINE);
	struct formatter *fresh = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(seen_rows) rows = rows_of(trace, NULL);
	size_t compared = 0;

	vec_each(seen, rows.all) {
		SCOPED(held_row) held = trace_row(trace, &seen->position);
		SCOPED(text) in_order = { 0 };
		SCOPED(text) alone = { 0 };

		memset(fresh->abi_guesses, 0, sizeof(fresh->abi_guesses));
		compared += add_brief(forward, &held.row, &in_order);
		add_brief(fresh, &held.row, &alone);
		assert_string_equal(text_terminated(&in_order), text_terminated(&alone));
	}
	formatter_return(forward);
	formatter_return(fresh);
	return compared;
}

TEST(what_was_read_before_changes_nothing)
{
	assert_true(sum_over_samples(check_any_order) > 0);
}

static const char *text_of_lines(const char *const *events)
{
	SCOPED(text) file = { 0 };

	for (int i = 0; events[i]; i++)
		text_printf(&file, "sh-7 [000] ..... 1.%06d: %s\n", i + 1, events[i]);
	return scratch_write(text_slice(&file), "calls.txt");
}

#define TEXT_OF_LINES(...) text_of_lines((const char *const[]){ __VA_ARGS__, NULL })

TEST(a_text_has_the_names_that_hold_on_every_architecture)
{
	CHECK_CALLS(TEXT_OF_LINES("sys_openat(dfd: ffffff9c, filename: 47a00c, flags: 80041, mode: 1a4)",
				  "sys_openat -> 0xfffffffffffffffe", "sys_kill(pid: ffffffffffffffff, sig: a)",
				  "sys_nanosleep -> 0xfffffffffffffdfc", "sys_novel(first: 0, second: 1f)",
				  "sys_enter: NR 202 (7f0000001000, 80, 0, 0, 0, 1)", "sys_exit: NR 202 = -110"),
		    0,
		    "openat(AT_FDCWD, 0x47a00c, O_WRONLY|0x80040, 0644)\nopenat = -2 ENOENT\nkill(-1, 10)\n"
		    "nanosleep = -516 ERESTART_RESTARTBLOCK\nnovel(0, 0x1f)\n"
		    "syscall_202(0x7f0000001000, 0x80, 0, 0, 0, 0x1)\nsyscall_202 = -110");
	CHECK_CALLS(TEXT_OF_LINES("sys_arch_prctl(option: 1002, arg2: 1000)", "sys_kill(pid: 1, sig: a)",
				  "sys_futex -> 0xffffffffffffff92"),
		    0, "arch_prctl(ARCH_SET_FS, 0x1000)\nkill(1, SIGUSR1)\nfutex = -110 ETIMEDOUT");
}

TEST(a_new_kernels_text_keeps_its_strings)
{
	CHECK_CALLS(TEXT_OF_LINES("sys_openat(dfd: 4294967196, filename: 140115122836359 \"/a, b\033c\", "
				  "flags: O_WRONLY|O_CREAT, mode: 0644)",
				  "sys_write(fd: 1, buf: 0x5653d99f2810 (68:69:0a) \"hi.\", count: 0x10)",
				  "sys_write(fd: 1, buf: 0x557ec688e000 (00:00, ...), count: 0x4000)"),
		    0,
		    "openat(AT_FDCWD, \"/a, b\\x1bc\", O_WRONLY|O_CREAT, 0644)\nwrite(1, \"hi.\", 16)\n"
		    "write(1, 0x557ec688e000, 16384)");
}

TEST(a_constant_is_that_of_the_architecture)
{
	static const struct {
		const char *set;
		unsigned architecture;
		uint64_t value;
		const char *shown;
	} cases[] = {
		{ "open", ARCH_X86_64, 0x10000, "O_RDONLY|O_DIRECTORY" },
		{ "open", ARCH_ARM64, 0x10000, "O_RDONLY|O_DIRECT" },
		{ "open", ARCH_PPC64, 0x10000, "O_RDONLY|O_LARGEFILE" },
		{ "open", ARCH_OTHER, 0x10000, "O_RDONLY|0x10000" },
		{ "open", ARCH_X86_64, 0xdead00101002, "O_RDWR|O_SYNC" },
		{ "map", ARCH_X86_64, 0x42, "MAP_PRIVATE|MAP_32BIT" },
		{ "map", ARCH_PPC64, 0x42, "MAP_PRIVATE|MAP_NORESERVE" },
		{ "fadvise", ARCH_S390X, 6, "POSIX_FADV_DONTNEED" },
		{ "fadvise", ARCH_X86_64, 6, "6" },
		{ "protection", ARCH_OTHER, 0, "PROT_NONE" },
		{ "clock", ARCH_X86_64, 0xfffffffa, "-6" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct constant_set *set = constant_set_named(slice_of(cases[i].set));
		SCOPED(text) shown = { 0 };

		argument_print(&(struct syscall_abi){ .architecture = cases[i].architecture, .word_size = 8 },
			       (struct argument_form){ .kind = set->kind, .constants = set }, cases[i].value, &shown);
		assert_string_equal(text_terminated(&shown), cases[i].shown);
	}
}

/* Returns the offset that pread64() takes from the registers 1 to 6. */
static uint64_t offset_of_pread(struct syscall_abi abi)
{
	static const uint32_t registers[] = { 1, 2, 3, 4, 5, 6 };
	struct field array = { .size = sizeof(registers), .kind = FIELD_ARRAY, .element_size = sizeof(*registers) };
	struct arena arena = { 0 };
	struct syscall_signature signature;
	struct call_arguments arguments;

	assert_true(syscall_signature_find(slice_of("pread64"), abi, &arena, &signature));
	call_arguments_read(&(struct syscall_type){ .registers = &array }, &signature,
			    (struct slice){ (const char *)registers, sizeof(registers) }, &arguments);
	arena_free(&arena);
	return arguments.values[3];
}

TEST(a_32_bit_program_passes_an_offset_in_two_registers)
{
	assert_int_equal(offset_of_pread((struct syscall_abi){ .architecture = ARCH_I386, .word_size = 4 }),
			 0x500000004);
	assert_int_equal(offset_of_pread((struct syscall_abi){ .architecture = ARCH_ARM, .word_size = 4 }),
			 0x600000005);
	assert_int_equal(offset_of_pread((struct syscall_abi){
				 .architecture = ARCH_PPC, .word_size = 4, .is_big_endian = true }),
			 0x500000006);
}

/* The kernel's own formats are the oracle for the table. */
static void check_format(const struct syscall_signature *signature, const struct event_type *type)
{
	unsigned count = 0;

	for (const struct field *field = type->fields + type->common_count; field < type->fields + type->field_count;
	     field++) {
		if (strncmp(field->name, "__", 2) == 0)
			continue;
		check(count < signature->count, "%s has more arguments", type->name);
		struct argument_form form = signature->forms[count];
		unsigned named = signature_argument_named(signature, slice_of(field->name));
		bool is_int = strcmp(field->declared_type, "int") == 0 || strcmp(field->declared_type, "pid_t") == 0;

		check(named == count || named == signature->count, "%s has %s elsewhere", type->name, field->name);
		check(!field->is_pointer || form.kind == ARGUMENT_POINTER || form.kind == ARGUMENT_BUFFER,
		      "%s of %s is a pointer", field->name, type->name);
		check(!is_int || form.constants || form.kind == ARGUMENT_INT || form.kind == ARGUMENT_HEX ||
			      form.kind == ARGUMENT_MODE,
		      "%s of %s is an int", field->name, type->name);
		count++;
	}
	check(count == signature->count, "%s has fewer arguments", type->name);
}

static size_t check_formats(struct trace *trace)
{
	const struct source *source = trace->recording->sources.at[0];
	struct syscall_abi abi = syscall_abi_of(source, SYSCALLS_NATIVE);
	struct arena arena = { 0 };
	size_t checked = 0;

	vec_each(type, trace->recording->catalog.types) {
		struct slice name = slice_of((*type)->name);
		struct syscall_signature signature;

		if (abi.architecture == ARCH_OTHER || !slice_eat(&name, "sys_enter_"))
			continue;
		/* The kernel's function of such a name serves a call of another name, or takes halves. */
		if (slice_is(name, "umount") ||
		    (abi.architecture == ARCH_I386 && (slice_is(name, "select") || slice_is(name, "fanotify_mark"))))
			continue;
		bool is_known = syscall_signature_find(name, abi, &arena, &signature);

		check(is_known || abi.architecture != ARCH_X86_64, "the table lacks %s", (*type)->name);
		if (is_known)
			check_format(&signature, *type);
		checked += is_known;
	}
	arena_free(&arena);
	return checked;
}

TEST(the_table_agrees_with_the_kernels_formats)
{
	assert_true(sum_over_samples(check_formats) > 600);
}

TEST(each_case_names_an_argument_and_constants_that_exist)
{
	struct syscall_abi abi = { .architecture = ARCH_X86_64, .word_size = 8 };
	struct arena arena = { 0 };

	for (const struct syscall_case *row = syscall_cases; row->call; row++) {
		struct syscall_signature signature;

		assert_true(syscall_signature_find(slice_of(row->call), abi, &arena, &signature));
		unsigned selector = signature_argument_named(&signature, slice_of(row->selector));

		check(selector < signature.count && selector == signature.cases[0].selector, "%s of %s", row->selector,
		      row->call);
		for (struct slice names = slice_of(row->constants ? row->constants : ""); names.len;)
			check(constant_named(signature.forms[selector].constants, abi.architecture,
					     slice_cut(&names, ' ')),
			      "%s of %s", row->constants, row->call);
	}
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(raw_calls_read_as_in_strace),
		cmocka_unit_test(one_argument_decides_which_others_there_are),
		cmocka_unit_test(each_architecture_has_its_own_numbers_and_constants),
		cmocka_unit_test(recorded_strings_take_the_place_of_pointers),
		cmocka_unit_test(a_32_bit_program_has_its_own_numbers),
		cmocka_unit_test(a_name_that_nothing_confirms_is_marked),
		cmocka_unit_test(what_was_read_before_changes_nothing),
		cmocka_unit_test(a_text_has_the_names_that_hold_on_every_architecture),
		cmocka_unit_test(a_new_kernels_text_keeps_its_strings),
		cmocka_unit_test(a_constant_is_that_of_the_architecture),
		cmocka_unit_test(a_32_bit_program_passes_an_offset_in_two_registers),
		cmocka_unit_test(the_table_agrees_with_the_kernels_formats),
		cmocka_unit_test(each_case_names_an_argument_and_constants_that_exist),
	};

	return cmocka_run_group_tests_name("brief_syscalls", tests, NULL, NULL);
}
