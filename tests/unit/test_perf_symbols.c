/* An address gets a name only where that is proven. The mapped program is this test itself. */
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "loader/symbols/symbols.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/perf_cut.h"
#include "tests/support/perf_file.h"
#include "tests/support/scratch.h"

enum { KERNEL_AT = 0x81000000U, KERNEL_SIZE = 0x1000, MODULE_AT = 0xa0000000U, PROGRAM_AT = 0x400000, TASK = 7 };

#define NAMED "schedule <- ext4_sync_file <- [other]+0x10"
#define UNNAMED "[kernel]+0x110 <- [ext4]+0x10 <- [other]+0x10"

static void map_kernel(struct perf_file *file, const char *name, uint64_t address, uint64_t size, uint64_t offset)
{
	ADD_RECORD(file, RECORD_MMAP, MISC_KERNEL, STAMP(0), name, "44888", UINT32_MAX, 0, address, size, offset);
}

static void add_chain(struct perf_file *file, struct made_stamp stamp, const uint64_t *chain)
{
	perf_file_sample(file, &(struct made_sample){ .stamp = stamp, .chain = chain });
}

static struct perf_file file_with_chains(void)
{
	return (struct perf_file){ .attrs[0].parts = (USUAL_PARTS & ~SAMPLE_IP) | SAMPLE_CALLCHAIN };
}

static struct perf_file kernel_recording(uint64_t told_size)
{
	struct perf_file file = file_with_chains();

	map_kernel(&file, "[kernel.kallsyms]_text", KERNEL_AT, told_size, KERNEL_AT);
	map_kernel(&file, "/lib/modules/ext4.ko.xz", MODULE_AT, 0x100, 0);
	map_kernel(&file, "[other]", MODULE_AT + 0x100, 0x100, 0);
	add_chain(&file, STAMP(1, TASK),
		  (const uint64_t[]){ CHAIN_KERNEL, KERNEL_AT + 0x110, MODULE_AT + 0x10, MODULE_AT + 0x110, 0 });
	return file;
}

static void write_kallsyms(struct text *out, unsigned start, unsigned size, const char *function)
{
	text_printf(out, "%x T _text\n%x T %s\n%x T _etext\n%x t ext4_sync_file\t[ext4]\n%x t last\t[zzz]\n", start,
		    start + 0x100, function, start + size, MODULE_AT, MODULE_AT + 0x1000);
}

/* The chain of each sample, with a semicolon between them. A cut of one sample must name no more and no less. */
static void check_chains(struct opened *opened, const char *expected)
{
	SCOPED(text) chains = { 0 };

	for (const char *at = opened_lines(opened, "cpu-clock"); (at = strstr(at, " <- ")); at = strchr(at, '\n'))
		text_printf(&chains, "%s%.*s", chains.len ? "; " : "", (int)strcspn(at + 4, "\n"), at + 4);
	assert_string_equal(text_terminated(&chains), expected);
	if (!recording_has_several(opened->trace->recording))
		check_perf_cut_of_each_event(opened);
}

static void chains_are(struct perf_file *file, struct open_options options, const char *expected)
{
	struct trace_options all = { .open = options, .threads = 2 };
	SCOPED(opened) opened = OPENED_FROM_PATHS(&all, perf_file_write(file, "file"));

	check_chains(&opened, expected);
}

TEST(given_symbols_must_be_of_the_kernel_that_was_recorded)
{
	static const struct {
		uint64_t told_size;
		unsigned start, size;
		const char *chain;
	} cases[] = {
		{ KERNEL_SIZE, KERNEL_AT, KERNEL_SIZE, NAMED },
		/* Another boot, which leaves the modules' places unknown. */
		{ KERNEL_SIZE, KERNEL_AT + 0x200000, KERNEL_SIZE, "schedule <- [ext4]+0x10 <- [other]+0x10" },
		/* Another kernel, with and without KASLR. */
		{ KERNEL_SIZE, KERNEL_AT + 0x200000, KERNEL_SIZE + 8, UNNAMED },
		{ KERNEL_SIZE, KERNEL_AT, KERNEL_SIZE + 8, UNNAMED },
		/* A recorder that does not tell the length. */
		{ MODULE_AT - KERNEL_AT, KERNEL_AT, KERNEL_SIZE, NAMED },
		{ MODULE_AT - KERNEL_AT, KERNEL_AT + 0x200000, KERNEL_SIZE, UNNAMED },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(perf_file) file = kernel_recording(cases[i].told_size);
		SCOPED(text) kallsyms = { 0 };

		write_kallsyms(&kallsyms, cases[i].start, cases[i].size, "schedule");
		struct trace_options options = {
			.open = { .kallsyms_path = "given", .kallsyms = text_slice(&kallsyms) }, .threads = 2
		};
		SCOPED(opened) opened = OPENED_FROM_PATHS(&options, perf_file_write(&file, "file"));

		check_chains(&opened, cases[i].chain);
		assert_int_equal(opened.trace->recording->remarks.count, strcmp(cases[i].chain, UNNAMED) == 0);
	}
}

TEST(each_directory_has_its_own_copy_of_kallsyms)
{
	static const char *const names[] = { "first", "second" };
	SCOPED(perf_file) file = kernel_recording(KERNEL_SIZE);
	SCOPED(text) bytes = { 0 };

	perf_file_bytes(&file, &bytes);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		SCOPED(text) kallsyms = { 0 };

		write_kallsyms(&kallsyms, KERNEL_AT, KERNEL_SIZE, names[i]);
		scratch_write(text_slice(&bytes), "%s/data", names[i]);
		scratch_write(text_slice(&kallsyms), "%s/kcore_dir/kallsyms", names[i]);
	}
	struct trace_options wrong = { .open = { .kallsyms_path = "given", .kallsyms = slice_of("1000 T _text\n") },
				       .threads = 2 };
	SCOPED(opened) opened = OPENED_FROM_PATHS(&wrong, scratch_path("first"), scratch_path("second"),
						  perf_file_write(&file, "file"));

	check_chains(&opened,
		     "first <- ext4_sync_file <- [other]+0x10; second <- ext4_sync_file <- [other]+0x10; " UNNAMED);
}

TEST(the_running_kernel_serves_only_with_its_build_id_and_address)
{
	SCOPED(text) notes = { 0 };
	struct text kallsyms = { 0 };
	uint64_t start = 0, function = 0;

	file_load("/sys/kernel/notes", &notes, &(struct error){ 0 });
	file_load("/proc/kallsyms", &kallsyms, &(struct error){ 0 });
	struct build_id id = build_id_in_notes(text_slice(&notes));
	struct symbols *symbols = symbols_parse(kallsyms);

	symbols_address_of(symbols, slice_of("_stext"), &start);
	symbols_address_of(symbols, slice_of("schedule"), &function);
	symbols_free(symbols);
	/* Where the kernel hides these, there can be no proof, and so no name. */
	for (int flaw = !(id.len && start && function); flaw < 4; flaw++) {
		SCOPED(perf_file) file = file_with_chains();
		struct build_id told = id;
		uint64_t told_start = start - (flaw == 3);

		told.bytes[0] ^= flaw == 2;
		if (flaw != 1)
			perf_file_build_id(&file, "[kernel.kallsyms]", &told);
		map_kernel(&file, "[kernel.kallsyms]_stext", told_start, 1 << 30, told_start);
		add_chain(&file, STAMP(1, TASK), (const uint64_t[]){ CHAIN_KERNEL, function + 1, 0 });
		SCOPED(opened) opened = OPENED_FROM_PATHS(NULL, perf_file_write(&file, "file"));

		check_contains(opened_lines(&opened, "cpu-clock"), flaw ? "0x" : "<- schedule\n");
	}
}

static struct {
	struct text bytes;
	struct build_id id;
	uint64_t offset; /* of main(), in the file */
	char *unnamed;
} self;

int main(void);

static int describe_self(struct dl_phdr_info *info, size_t size, void *context)
{
	(void)size;
	(void)context;
	for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
		uintptr_t distance = (uintptr_t)main - info->dlpi_addr - part->p_vaddr;

		if (part->p_type == PT_LOAD && distance < part->p_filesz)
			self.offset = part->p_offset + distance;
		if (part->p_type == PT_NOTE && !self.id.len)
			self.id = build_id_in_notes((struct slice){ self.bytes.at + part->p_offset, part->p_filesz });
	}
	return 1;
}

static void map_program(struct perf_file *file, struct made_stamp stamp, const char *path, uint64_t inode)
{
	ADD_RECORD(file, RECORD_MMAP2, MISC_USER, stamp, path, "44888448844", stamp.task, stamp.task, PROGRAM_AT,
		   self.bytes.len, 0, 0, 0, inode, 0, 5, 2);
}

static void add_sample_in_main(struct perf_file *file, struct made_stamp stamp)
{
	add_chain(file, stamp, (const uint64_t[]){ CHAIN_USER, PROGRAM_AT + self.offset, 0 });
}

static struct perf_file program_recording(const char *path, uint64_t inode, const struct build_id *id)
{
	struct perf_file file = file_with_chains();

	map_program(&file, STAMP(0, TASK), path, inode);
	add_sample_in_main(&file, STAMP(10, TASK));
	if (id)
		perf_file_build_id(&file, path, id);
	return file;
}

TEST(a_program_is_checked_by_its_build_id)
{
	const char *path = scratch_write(text_slice(&self.bytes), "bin/program");
	struct build_id other = self.id;

	other.bytes[3]++;
	SCOPED(perf_file) same = program_recording(path, 1, &self.id);
	SCOPED(perf_file) rebuilt = program_recording(path, 1, &other);
	SCOPED(perf_file) elsewhere = program_recording("/bin/program", 1, &self.id);
	SCOPED(perf_file) rebuilt_elsewhere = program_recording("/bin/program", 1, &other);
	SCOPED(perf_file) unchecked_elsewhere = program_recording("/bin/program", 1, NULL);
	struct open_options plain = { 0 }, symfs = { .symfs = scratch_path(".") };

	chains_are(&same, plain, "main");
	chains_are(&rebuilt, plain, self.unnamed);
	chains_are(&elsewhere, plain, self.unnamed);
	chains_are(&elsewhere, symfs, "main");
	chains_are(&rebuilt_elsewhere, symfs, self.unnamed);
	chains_are(&unchecked_elsewhere, symfs, "main");
	/* The header cannot say which of two files of one path it means. */
	map_program(&same, STAMP(20, TASK + 1), path, 2);
	chains_are(&same, plain, self.unnamed);
}

TEST(perfs_cache_has_programs_that_are_gone)
{
	for (int is_forged = 0; is_forged < 2; is_forged++) {
		struct build_id id = self.id;
		SCOPED(text) rest = { 0 };

		id.bytes[3] += is_forged;
		SCOPED(perf_file) file = program_recording("/gone/program", 1, &id);

		for (size_t i = 1; i < id.len; i++)
			text_printf(&rest, "%02x", id.bytes[i]);
		scratch_write(text_slice(&self.bytes), "cache/.debug/.build-id/%02x/%s/elf", id.bytes[0],
			      text_terminated(&rest));
		setenv("HOME", scratch_path("cache"), true);
		chains_are(&file, (struct open_options){ 0 }, is_forged ? self.unnamed : "main");
		setenv("HOME", scratch_path("none"), true);
	}
}

static int64_t now_by(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return nanoseconds_since_1970(now.tv_sec, now.tv_nsec);
}

/* As this machine would make it of the program at @path, which is mapped at @time. It has no build ids. */
static struct perf_file local_recording(const char *path, int64_t time, uint64_t inode, uint64_t generation)
{
	static struct utsname host;
	struct perf_file file = file_with_chains();

	assert_int_equal(uname(&host), 0);
	file.host_name = host.nodename;
	ADD_RECORD(&file, RECORD_MMAP2, MISC_USER, STAMP((uint64_t)time, TASK), path, "44888448844", TASK, TASK,
		   PROGRAM_AT, self.bytes.len, 0, 0, 0, inode, generation, 5, 2);
	add_sample_in_main(&file, STAMP((uint64_t)time + 1, TASK));
	return file;
}

/* Of a copy that is dated so many seconds from now. */
static void copy_has_chains(struct perf_file *file, time_t seconds, const char *expected)
{
	const char *path = perf_file_write(file, "file");
	const struct timespec dates[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = time(NULL) + seconds } };

	assert_int_equal(utimensat(AT_FDCWD, path, dates, 0), 0);
	SCOPED(opened) opened = OPENED_FROM_PATHS(NULL, path);

	check_chains(&opened, expected);
}

/* The same inode, with a later date: the dates of files move in ticks of up to 10 ms. */
static void rewrite_in_place(const char *path)
{
	usleep(30000);
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	assert_int_equal(write(fd, self.bytes.at, 1), 1);
	close(fd);
}

TEST(without_a_build_id_it_must_be_the_very_file_on_the_same_host)
{
	const char *path = scratch_write(text_slice(&self.bytes), "local/program");
	int64_t uptime = now_by(CLOCK_MONOTONIC_RAW) + MILLISECOND;
	struct stat status = { 0 };

	assert_int_equal(stat(path, &status), 0);
	SCOPED(perf_file) same = local_recording(path, uptime, status.st_ino, 0);
	SCOPED(perf_file) replaced = local_recording(path, uptime, status.st_ino + 1, 0);
	SCOPED(perf_file) foreign = local_recording(path, uptime, status.st_ino, 0);
	SCOPED(perf_file) dated = local_recording(path, 1, status.st_ino, 0);

	foreign.host_name = "another host";
	dated.time_of_day = (uint64_t)now_by(CLOCK_REALTIME);
	copy_has_chains(&same, 2, "main");
	copy_has_chains(&replaced, 2, self.unnamed);
	copy_has_chains(&foreign, 2, self.unnamed);
	/* Nothing shows that a late copy is of this boot, unless it tells the time of day itself. */
	copy_has_chains(&same, 3600, self.unnamed);
	copy_has_chains(&dated, 3600, "main");

	rewrite_in_place(path);
	copy_has_chains(&same, 2, self.unnamed);
	copy_has_chains(&dated, 3600, self.unnamed);
}

TEST(a_program_that_was_rewritten_between_two_runs_names_neither)
{
	const char *path = scratch_write(text_slice(&self.bytes), "twice/program");
	struct stat status = { 0 };
	SCOPED(text) expected = { 0 };

	assert_int_equal(stat(path, &status), 0);
	SCOPED(perf_file) file = local_recording(path, 1, status.st_ino, 0);

	file.time_of_day = (uint64_t)(now_by(CLOCK_REALTIME) - 100 * SECOND);
	map_program(&file, STAMP(200 * SECOND, TASK + 1), path, status.st_ino);
	add_sample_in_main(&file, STAMP(201 * SECOND, TASK + 1));
	text_printf(&expected, "%s; %s", self.unnamed, self.unnamed);
	copy_has_chains(&file, 3600, text_terminated(&expected));
}

TEST(an_inodes_generation_vouches_for_a_file_that_was_never_rewritten)
{
	const char *path = scratch_write(text_slice(&self.bytes), "generation/program");
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct statx status = { 0 };
	long generation = 0;

	assert_int_equal(statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status), 0);
	/* Where the file system does not tell these, there can be no proof, and so no name. */
	bool has_proof =
		ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 && generation && (status.stx_mask & STATX_BTIME);
	int64_t uptime = now_by(CLOCK_MONOTONIC_RAW) + MILLISECOND;
	SCOPED(perf_file) same = local_recording(path, uptime, status.stx_ino, (uint32_t)generation);
	SCOPED(perf_file) reused = local_recording(path, uptime, status.stx_ino, (uint32_t)generation + 1);

	close(fd);
	copy_has_chains(&same, 3600, has_proof ? "main" : self.unnamed);
	copy_has_chains(&reused, 3600, self.unnamed);
	rewrite_in_place(path);
	copy_has_chains(&same, 3600, self.unnamed);
}

TEST(mappings_belong_to_a_process_from_a_moment_on)
{
	SCOPED(perf_file) file = program_recording(scratch_write(text_slice(&self.bytes), "bin/program"), 1, &self.id);
	SCOPED(text) expected = { 0 };

	add_sample_in_main(&file, STAMP(40, TASK));
	add_sample_in_main(&file, STAMP(50, TASK + 1));
	add_sample_in_main(&file, STAMP(60, 99, TASK + 1));
	add_sample_in_main(&file, STAMP(70, TASK + 2));
	perf_file_fork(&file, STAMP(20, TASK), TASK + 1);
	map_program(&file, STAMP(30, TASK), "/later", 1);
	text_printf(&expected, "main; later+0x%" PRIx64 "; main; main; 0x%" PRIx64, self.offset,
		    PROGRAM_AT + self.offset);
	chains_are(&file, (struct open_options){ 0 }, text_terminated(&expected));
}

TEST(what_overwrite_lists_at_the_end_does_not_name_what_ran_before_an_exec)
{
	const char *path = scratch_write(text_slice(&self.bytes), "bin/program");
	SCOPED(perf_file) file = file_with_chains();
	SCOPED(text) expected = { 0 };

	file.is_backward = true;
	add_sample_in_main(&file, STAMP(40, TASK));
	map_program(&file, STAMP(30, TASK), path, 1);
	ADD_RECORD(&file, RECORD_COMM, MISC_EXEC, STAMP(20, TASK), "program", "44", TASK, TASK);
	add_sample_in_main(&file, STAMP(10, TASK));
	map_program(&file, STAMP(0, TASK), path, 1);
	perf_file_build_id(&file, path, &self.id);
	text_printf(&expected, "0x%" PRIx64 "; main", PROGRAM_AT + self.offset);
	chains_are(&file, (struct open_options){ 0 }, text_terminated(&expected));
}

static void add_loss(struct perf_file *file, struct made_stamp stamp)
{
	ADD_RECORD(file, RECORD_LOST, 0, stamp, NULL, "88", made_id(stamp.attr, stamp.cpu), 3);
}

TEST(after_a_loss_a_process_has_only_the_mappings_that_it_made_itself)
{
	enum { EARLY_CHILD = TASK + 1, LATE_CHILD, GRANDCHILD, EXECUTED };
	const char *path = scratch_write(text_slice(&self.bytes), "bin/program");

	/* The recorder's totals may put the loss down to samples, or to the event that writes the side band. */
	for (int total_of = -1; total_of < 2; total_of++) {
		SCOPED(perf_file) file = file_with_chains();
		SCOPED(text) expected = { 0 };
		char *doubted =
			total_of ? memory_printf("0x%" PRIx64, PROGRAM_AT + self.offset) : memory_string("main");

		file.attrs[1] = (struct made_attr){ .parts = file.attrs[0].parts, .flags = 1 << FLAG_MMAP };
		perf_file_build_id(&file, path, &self.id);
		map_program(&file, STAMP(0, TASK), path, 1);
		map_program(&file, STAMP(0, EXECUTED), path, 1);
		perf_file_fork(&file, STAMP(10, TASK), EARLY_CHILD);
		ADD_RECORD(&file, RECORD_COMM, MISC_EXEC, STAMP(15, EXECUTED), "other", "44", EXECUTED, EXECUTED);
		add_sample_in_main(&file, STAMP(20, EARLY_CHILD));
		add_loss(&file, STAMP(40));
		add_sample_in_main(&file, STAMP(40, TASK));
		perf_file_fork(&file, STAMP(50, TASK), LATE_CHILD);
		perf_file_fork(&file, STAMP(51, EARLY_CHILD), GRANDCHILD);
		for (int32_t task = EARLY_CHILD; task <= EXECUTED; task++)
			add_sample_in_main(&file, STAMP(60 + (uint64_t)task, task));
		map_program(&file, STAMP(80, EARLY_CHILD), path, 1);
		add_sample_in_main(&file, STAMP(90, EARLY_CHILD));
		/* Another CPU sees the child while the first is losing records. */
		add_sample_in_main(&file, STAMP(30, EARLY_CHILD, .cpu = 1));
		if (total_of >= 0)
			ADD_RECORD(&file, RECORD_LOST_SAMPLES, 0, STAMP(0, .attr = (uint32_t)total_of), NULL, "8", 3);
		text_printf(&expected, "main; %s; main; %s; main; %s; %s; main", doubted, doubted, doubted, doubted);
		free(doubted);
		chains_are(&file, (struct open_options){ 0 }, text_terminated(&expected));
	}
}

TEST(a_loss_casts_the_same_doubt_where_records_have_no_times)
{
	const char *path = scratch_write(text_slice(&self.bytes), "bin/program");
	SCOPED(perf_file) file = { .attrs[0].parts = SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_CALLCHAIN };
	SCOPED(text) expected = { 0 };

	perf_file_build_id(&file, path, &self.id);
	map_program(&file, STAMP(0, TASK), path, 1);
	add_sample_in_main(&file, STAMP(1, TASK));
	perf_file_fork(&file, STAMP(2, TASK), TASK + 1);
	add_sample_in_main(&file, STAMP(3, TASK + 1));
	add_loss(&file, STAMP(4));
	add_sample_in_main(&file, STAMP(5, TASK + 1));
	perf_file_fork(&file, STAMP(6, TASK), TASK + 2);
	add_sample_in_main(&file, STAMP(7, TASK + 2));
	text_printf(&expected, "main; main; 0x%" PRIx64 "; main", PROGRAM_AT + self.offset);
	chains_are(&file, (struct open_options){ 0 }, text_terminated(&expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(given_symbols_must_be_of_the_kernel_that_was_recorded),
		cmocka_unit_test(each_directory_has_its_own_copy_of_kallsyms),
		cmocka_unit_test(the_running_kernel_serves_only_with_its_build_id_and_address),
		cmocka_unit_test(a_program_is_checked_by_its_build_id),
		cmocka_unit_test(perfs_cache_has_programs_that_are_gone),
		cmocka_unit_test(without_a_build_id_it_must_be_the_very_file_on_the_same_host),
		cmocka_unit_test(a_program_that_was_rewritten_between_two_runs_names_neither),
		cmocka_unit_test(an_inodes_generation_vouches_for_a_file_that_was_never_rewritten),
		cmocka_unit_test(mappings_belong_to_a_process_from_a_moment_on),
		cmocka_unit_test(what_overwrite_lists_at_the_end_does_not_name_what_ran_before_an_exec),
		cmocka_unit_test(after_a_loss_a_process_has_only_the_mappings_that_it_made_itself),
		cmocka_unit_test(a_loss_casts_the_same_doubt_where_records_have_no_times),
	};

	file_load("/proc/self/exe", &self.bytes, &(struct error){ 0 });
	dl_iterate_phdr(describe_self, NULL);
	self.unnamed = memory_printf("program+0x%" PRIx64, self.offset);
	return cmocka_run_group_tests_name("perf symbols", tests, NULL, NULL);
}
