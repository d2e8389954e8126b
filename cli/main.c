/* The start of the program: it sets up the process, parses the arguments and runs the command. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/io/unpacker.h"
#include "cli/commands/commands.h"
#include "tui/settings.h"
#include "tui/term/terminal.h"

static void exit_out_of_memory(void)
{
	static atomic_flag is_exiting = ATOMIC_FLAG_INIT;

	/* Other threads run out too, and must leave the first to finish. */
	while (atomic_flag_test_and_set(&is_exiting))
		pause();
	staged_files_abandon();
	terminal_restore();
	file_write(STDERR_FILENO, slice_of("trnav: out of memory\n"));
	_exit(EXIT_CANNOT);
}

static enum exit_status print_help_or_version(const struct arguments *arguments)
{
	SCOPED(text) text = { 0 };

	if (arguments->wants_help)
		options_usage(&text);
	else
		text_string(&text, "trnav " TRNAV_VERSION "\n");
	return output(text_slice(&text)) ? EXIT_DONE : output_failure();
}

static bool load_kallsyms(const char *path, struct text *out, struct error *err)
{
	enum { LARGEST_UNPACKED = 256000000 };

	if (!file_load(path, out, err))
		return false;
	struct unpacker *unpacker = unpacker_new(text_slice(out));

	if (!unpacker)
		return true;
	SCOPED(text) packed = *out;

	*out = (struct text){ 0 };
	bool is_whole = unpacker_all(unpacker, text_slice(&packed), LARGEST_UNPACKED, out, err);

	unpacker_free(unpacker);
	return is_whole;
}

/* These are checked at once, as a mistake in either would otherwise show only as missing names. */
static bool load_symbol_options(struct arguments *arguments)
{
	struct open_options *options = &arguments->trace.open;
	struct error err = { 0 };

	if (options->symfs && access(options->symfs, X_OK) < 0)
		return complain("--symfs: %s: %s", options->symfs, strerror(errno));
	if (options->kallsyms_path && !load_kallsyms(options->kallsyms_path, &arguments->kallsyms, &err))
		return complain("--kallsyms: %s: %s", options->kallsyms_path, err.text);
	options->kallsyms = text_slice(&arguments->kallsyms);
	return true;
}

static bool load_config(const struct arguments *arguments, struct config *config)
{
	struct error err = { 0 };

	config_load(config);
	filter_use_names(config);
	return arguments->command != COMMAND_BROWSE || settings_apply(config, &err) || complain("%s", err.text);
}

int main(int argc, char **argv)
{
	SCOPED(arguments) arguments = { 0 };
	SCOPED(config) config = { 0 };

	/*
	 * The index grows by many small allocations. By default the heap would grow as often, each time by a system
	 * call that stalls the other threads.
	 */
	mallopt(M_TOP_PAD, 4 << 20);
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	memory_on_exhaustion(exit_out_of_memory);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (argc > 1 && strcmp(argv[1], "--complete") == 0)
		return (int)command_complete(argv + 2, argc - 2);
	if (!arguments_parse(&arguments, argc, argv))
		return EXIT_USAGE;
	if (arguments.wants_help || arguments.wants_version)
		return (int)print_help_or_version(&arguments);
	if (!load_config(&arguments, &config))
		return EXIT_USAGE;
	if (!load_symbol_options(&arguments))
		return EXIT_CANNOT;
	return (int)command_run(&arguments);
}
