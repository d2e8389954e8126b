#include "loader/perf/addresses.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "loader/binaries/search.h"
#include "loader/perf/perf.h"
#include "loader/perf/scan.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Spells a module's name as kallsyms does: "[snd_pcm]" for ".../snd-pcm.ko.xz". */
static void module_name(struct slice path, struct text *out)
{
	struct slice file = slice_basename(path);
	bool has_brackets = slice_eat(&file, "[");
	struct slice stem = slice_cut(&file, has_brackets ? ']' : '.');

	text_char(out, '[');
	for (size_t i = 0; i < stem.len; i++)
		text_char(out, (char)(stem.at[i] == '-' ? '_' : stem.at[i]));
	text_char(out, ']');
}

static void take_kernel_mapping(struct perf *perf, struct mapping mapping, struct slice path,
				const struct binary *identity)
{
	struct slice symbol = path;
	bool is_kernel = slice_eat(&symbol, KERNEL_NAME);
	SCOPED(text) name = { 0 };

	if (is_kernel) {
		/* Old versions of perf map the kernel from 0, and any version may be denied its address and size. */
		uint64_t skipped = mapping.offset - mapping.start < mapping.size ? mapping.offset - mapping.start : 0;

		mapping.size = mapping.size ? mapping.size - skipped : UINT64_MAX - mapping.start;
		mapping.start += skipped;
		text_string(&name, "[kernel]");
		if (!perf->is_open)
			perf->kernel = (struct kernel_part){ .name = perf_keep_string(perf, symbol),
							     .address = mapping.offset,
							     .size = mapping.size,
							     .build_id = identity->build_id };
	} else {
		module_name(path, &name);
		if (!perf->is_open)
			vec_push(perf->modules, (struct kernel_part){ .name = perf_keep_string(perf, text_slice(&name)),
								      .address = mapping.start,
								      .size = mapping.size });
	}
	mapping.process = KERNEL_PROCESS;
	mapping.kind = is_kernel ? MAPPING_KERNEL : MAPPING_MODULE;
	mapping.offset = 0;
	mapping.binary = mappings_binary(&perf->mappings, path, text_slice(&name), identity);
	mappings_add(&perf->mappings, mapping);
}

/* Code that no file holds is from a JIT compiler. */
static bool is_anonymous(struct slice path)
{
	static const char *const beginnings[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "[anon:", "[heap]"
	};

	for (size_t i = 0; i < COUNT_OF(beginnings); i++)
		if (slice_eat(&path, beginnings[i]))
			return true;
	return false;
}

/*
 * A 32-bit program on a 64-bit kernel has another vdso under the same name, and only that one lies so low. A pipe's
 * first mappings are read before its architecture is.
 */
static bool is_vdso_of_32_bits(const struct perf *perf, const struct mapping *mapping)
{
	const char *machine = perf->architecture;

	return mapping->start <= UINT32_MAX &&
	       (!machine || strcmp(machine, "x86_64") == 0 || strcmp(machine, "aarch64") == 0);
}

static void take_user_mapping(struct perf *perf, struct mapping mapping, struct slice path, struct binary identity)
{
	SCOPED(text) map = { 0 };

	if (is_anonymous(path) && !identity.build_id.len) {
		text_printf(&map, "/tmp/perf-%" PRId32 ".map", mapping.process);
		path = text_slice(&map);
		identity = (struct binary){ .is_jit = true };
		mapping.offset = mapping.start;
	} else if (slice_is(path, VDSO_PATH) && is_vdso_of_32_bits(perf, &mapping)) {
		path = slice_of("[vdso32]");
	}
	mapping.binary = mappings_binary(&perf->mappings, path, slice_basename(path), &identity);
	mappings_add(&perf->mappings, mapping);
}

static void take_mapping(struct perf *perf, const struct perf_record *record, int64_t moment)
{
	enum {
		BUILD_ID_SIZE_AT = 40,
		BUILD_ID_AT = 44,
		INODE_AT = 48,
		GENERATION_AT = 56,
		LONG_PATH_AT = 72,
		SHORT_PATH_AT = 40
	};
	struct slice path =
		slice_until_nul(slice_from(record->bytes, record->type == RECORD_MMAP ? SHORT_PATH_AT : LONG_PATH_AT));
	struct mapping mapping = { .process = (int32_t)record_u32(perf, record, 8),
				   .kind = MAPPING_FILE,
				   .moment = moment,
				   .start = record_u64(perf, record, 16),
				   .size = record_u64(perf, record, 24),
				   .offset = record_u64(perf, record, 32) };
	struct binary identity = { 0 };

	if (!path.len || (record->misc & MISC_DATA_MAPPING))
		return;
	if (record->type == RECORD_MMAP2 && (record->misc & MISC_HAS_BUILD_ID))
		identity.build_id = build_id_from(
			(struct slice){ record->bytes.at + BUILD_ID_AT, (uint8_t)record->bytes.at[BUILD_ID_SIZE_AT] });
	else if (record->type == RECORD_MMAP2)
		identity = (struct binary){ .inode = record_u64(perf, record, INODE_AT),
					    .generation = record_u64(perf, record, GENERATION_AT) };
	if ((record->misc & MISC_MODE_MASK) == MISC_KERNEL) {
		take_kernel_mapping(perf, mapping, path, &identity);
	} else if ((record->misc & MISC_MODE_MASK) == MISC_USER && mapping.process >= 0) {
		take_user_mapping(perf, mapping, path, identity);
	}
}

static void take_exec(struct perf *perf, int32_t process, int64_t moment)
{
	mappings_add(&perf->mappings,
		     (struct mapping){ .process = process, .kind = MAPPING_EXECUTED, .moment = moment });
	/*
	 * With --overwrite, perf lists the mappings for time 0 only when it ends. So they belong to the new program,
	 * and are hidden from time 1 on.
	 */
	if (perf->is_backward)
		mappings_add(&perf->mappings,
			     (struct mapping){ .process = process, .kind = MAPPING_FRESH, .moment = 1 });
}

void addresses_take(struct perf *perf, const struct perf_record *record, int64_t moment)
{
	int32_t process = (int32_t)record_u32(perf, record, 8), parent = (int32_t)record_u32(perf, record, 12);

	if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2) {
		take_mapping(perf, record, moment);
	} else if (record->type == RECORD_FORK && process != parent && process > 0) {
		/* A process that was there before the recording has all its mappings listed. */
		bool is_fresh = (record->misc & MISC_FORK_WITHOUT_MAPS) || parent < 0;

		mappings_add(&perf->mappings, (struct mapping){ .process = process,
								.kind = is_fresh ? MAPPING_FRESH : MAPPING_FORKED,
								.moment = moment,
								.offset = (uint32_t)parent });
	} else if (record->type == RECORD_COMM && (record->misc & MISC_EXEC) && process > 0) {
		take_exec(perf, process, moment);
	} else if (record->type == RECORD_KSYMBOL && record->bytes.len > 24) {
		struct slice name = slice_until_nul(slice_from(record->bytes, 24));
		bool is_removed = load_u16(record->bytes.at + 22, perf->swap) & 1;

		mappings_add(&perf->mappings, (struct mapping){ .process = KERNEL_PROCESS,
								.kind = is_removed ? MAPPING_UNNAMED : MAPPING_FUNCTION,
								.moment = moment,
								.start = record_u64(perf, record, 8),
								.size = record_u32(perf, record, 16),
								.binary = mappings_binary(&perf->mappings, name, name,
											  &(struct binary){ 0 }) });
	}
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct perf_build_id *)left)->path, ((const struct perf_build_id *)right)->path);
}

/*
 * The header lists build ids by path. Where two files have been mapped under one path, it cannot say which it means,
 * so neither gets it.
 */
static void assign_build_ids(struct perf *perf)
{
	size_t count = perf->build_ids.count;
	struct perf_build_id *sorted = memory_copy(perf->build_ids.at, count, sizeof(*sorted));
	struct binary **owners = NEW_ARRAY(struct binary *, count);
	bool *is_disputed = NEW_ARRAY(bool, count);

	qsort(sorted, count, sizeof(*sorted), compare_paths);
	for (int pass = 0; pass < 2; pass++) {
		vec_each(entry, perf->mappings.binaries) {
			struct binary *binary = *entry;
			const struct perf_build_id *found = bsearch(&(struct perf_build_id){ .path = binary->path },
								    sorted, count, sizeof(*sorted), compare_paths);
			size_t index = found ? (size_t)(found - sorted) : 0;

			if (!found || (binary->build_id.len && !binary->is_id_listed))
				continue;
			is_disputed[index] |= owners[index] && owners[index]->inode != binary->inode;
			owners[index] = binary;
			binary->is_id_listed = pass && !is_disputed[index];
			binary->build_id = binary->is_id_listed ? found->id : (struct build_id){ 0 };
		}
	}
	free(sorted);
	free(owners);
	free(is_disputed);
}

static void assign_own_vdso(struct mappings *mappings)
{
	vec_each(entry, mappings->binaries) {
		struct binary *binary = *entry;

		if (!binary->build_id.len && strcmp(binary->path, VDSO_PATH) == 0) {
			binary->build_id = search_own_vdso_id();
			binary->is_id_listed = true;
		}
	}
}

/*
 * Sets when each binary was first mapped. The records that perf synthesises for existing processes have the time 0, and
 * count as @start.
 */
static void date_binaries(struct mappings *mappings, int64_t start)
{
	vec_each(mapping, mappings->added) {
		if (mapping->kind != MAPPING_FILE)
			continue;
		struct binary *binary = mappings->binaries.at[mapping->binary];
		int64_t moment = mapping->moment ? mapping->moment : start;

		binary->is_older |= !mapping->moment;
		if (!binary->first_mapped || moment < binary->first_mapped)
			binary->first_mapped = moment;
	}
}

/* Gathers what tells whether a file on this machine is the one that was mapped. */
static void prepare_search(struct perf *perf)
{
	struct binary_search *search = &perf->mappings.search;
	int64_t first = INT64_MAX, last = 0;
	struct utsname own;

	vec_each(input, perf->inputs) {
		first = MIN(first, (*input)->splitter.first_sample);
		last = MAX(last, (*input)->splitter.latest);
	}
	pthread_mutex_lock(&search->lock);
	search->symfs = perf->source->options.symfs;
	search->is_same_host = perf->host_name && uname(&own) == 0 && strcmp(own.nodename, perf->host_name) == 0;
	if (search->is_same_host)
		search->date = perf_date(perf, last);
	date_binaries(&perf->mappings, MIN(first, last));
	cut_section_date_binaries(perf);
	if (perf->build_ids.count)
		assign_build_ids(perf);
	else if (perf_seems_of_running_kernel(perf))
		assign_own_vdso(&perf->mappings);
	pthread_mutex_unlock(&search->lock);
}

void addresses_publish(struct perf *perf)
{
	/* Until the first sample, nothing is looked up, and it is not known when the recording began. */
	if (perf->inputs.at[0]->splitter.first_sample == INT64_MAX)
		return;
	if (perf->mappings.added.count)
		prepare_search(perf);
	mappings_publish(&perf->mappings);
}

void addresses_finish(struct perf *perf)
{
	prepare_search(perf);
	mappings_finish(&perf->mappings);
	perf->source->target.mappings = &perf->mappings;
}

static struct build_id recorded_kernel_id(const struct perf *perf)
{
	struct build_id recorded = perf->kernel.build_id;

	vec_each(entry, perf->build_ids)
		if (entry->is_kernel && (strcmp(entry->path, KERNEL_NAME) == 0 || strstr(entry->path, "vmlinux")))
			recorded = entry->id;
	return recorded;
}

static bool is_running_kernel(const struct perf *perf)
{
	SCOPED(text) notes = { 0 };
	struct build_id recorded = recorded_kernel_id(perf);

	if (!recorded.len)
		return perf->kernel.address && perf_seems_of_running_kernel(perf);
	if (!perf->kernel.address || !file_load("/sys/kernel/notes", &notes, &(struct error){ 0 }))
		return false;
	struct build_id running = build_id_in_notes(text_slice(&notes));

	return build_id_equal(&recorded, &running);
}

/* Is the module loaded now where it was then? A line of /proc/modules begins with its name and has its address. */
static bool is_still_loaded(const void *context, struct slice module)
{
	const struct perf *perf = context;
	SCOPED(text) modules = { 0 };
	SCOPED(text) address = { 0 };

	vec_each(part, perf->modules)
		if (slice_is(module, part->name))
			text_printf(&address, " 0x%" PRIx64, part->address);
	if (!address.len || !file_load("/proc/modules", &modules, &(struct error){ 0 }))
		return false;
	for (struct slice rest = text_slice(&modules); rest.len;) {
		struct slice line = slice_cut(&rest, '\n'), name = slice_cut(&line, ' ');

		if (slice_equal(name, (struct slice){ module.at + 1, module.len - 2 }))
			return slice_contains(line, text_terminated(&address));
	}
	return false;
}

static bool keep_no_module(const void *context, struct slice module)
{
	(void)context;
	(void)module;
	return false;
}

static bool has_symbol_at(const struct symbols *symbols, const char *name, uint64_t address)
{
	uint64_t found;

	return symbols_address_of(symbols, slice_of(name), &found) && found == address;
}

/* A recorder that does not know where the kernel ends maps it up to the next module, or to the end of memory. */
static bool tells_kernel_length(const struct perf *perf)
{
	enum { LONGEST_KERNEL = 256 << 20 };
	const struct kernel_part *kernel = &perf->kernel;

	vec_each(module, perf->modules)
		if (module->address - kernel->address <= kernel->size + 1)
			return false;
	return kernel->size <= LONGEST_KERNEL;
}

/*
 * The kernel's length shows whether @symbols are of the recorded kernel. If they are, symbols from another boot serve
 * once they are moved. An equal address alone shows little, as without KASLR every kernel has the same.
 */
static bool fit_to_recording(const struct perf *perf, struct symbols *symbols)
{
	const struct kernel_part *kernel = &perf->kernel;
	uint64_t start, end;

	if (!kernel->address || !kernel->name[0])
		return true;
	if (!symbols_address_of(symbols, slice_of(kernel->name), &start))
		return false;
	if (!has_symbol_at(symbols, "_etext", start + kernel->size) &&
	    !has_symbol_at(symbols, "_edata", start + kernel->size))
		return start == kernel->address &&
		       !(tells_kernel_length(perf) && symbols_address_of(symbols, slice_of("_etext"), &end));
	if (start != kernel->address) {
		symbols_keep_modules(symbols, keep_no_module, NULL);
		symbols_move(symbols, kernel->address - start);
	}
	return true;
}

static struct symbols *read_symbols(const char *path)
{
	struct text kallsyms = { 0 };

	if (!file_load(path, &kallsyms, &(struct error){ 0 }))
		kallsyms.len = 0;
	return symbols_parse(kallsyms);
}

/* Returns @symbols if they are the right ones. Otherwise it frees them and returns NULL. */
static struct symbols *adopt(struct perf *perf, struct symbols *symbols, const char *path, bool are_right)
{
	if (are_right) {
		perf->symbols_path = path;
		return symbols;
	}
	symbols_free(symbols);
	return NULL;
}

static struct symbols *given_symbols(struct perf *perf)
{
	const struct open_options *options = &perf->source->options;
	struct text kallsyms = { 0 };

	text_add(&kallsyms, options->kallsyms);
	struct symbols *symbols = symbols_parse(kallsyms);

	symbols = adopt(perf, symbols, options->kallsyms_path, fit_to_recording(perf, symbols));
	if (!symbols)
		source_add_note(perf->source, "%s is not of the kernel that was recorded, so its symbols are not used",
				options->kallsyms_path);
	return symbols;
}

static struct symbols *copied_symbols(struct perf *perf)
{
	struct symbols *symbols = read_symbols(perf->copied_kallsyms);

	return adopt(perf, symbols, perf->copied_kallsyms, fit_to_recording(perf, symbols));
}

static struct symbols *running_symbols(struct perf *perf)
{
	static const char path[] = "/proc/kallsyms";
	struct symbols *symbols = read_symbols(path);

	symbols_keep_modules(symbols, is_still_loaded, perf);
	bool is_in_place = has_symbol_at(symbols, perf->kernel.name, perf->kernel.address);

	return adopt(perf, symbols, path,
		     is_in_place && (recorded_kernel_id(perf).len || fit_to_recording(perf, symbols)));
}

struct symbols *addresses_load_kernel_symbols(void *context)
{
	struct perf *perf = context;
	struct symbols *symbols = perf->source->options.kallsyms_path ? given_symbols(perf) : NULL;

	if (!symbols && perf->copied_kallsyms)
		symbols = copied_symbols(perf);
	if (!symbols && is_running_kernel(perf))
		symbols = running_symbols(perf);
	return symbols ? symbols : symbols_parse((struct text){ 0 });
}
