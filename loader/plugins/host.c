/* This is the host of libtraceevent's plugins (see protocol.h), and the only file that calls that library. */
#include <dlfcn.h>
#include <errno.h>
#include <event-parse.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/containers/arena.h"
#include "base/containers/idmap.h"
#include "base/containers/vec.h"
#include "base/io/file.h"
#include "loader/plugins/protocol.h"

enum {
	LARGEST_RECORD = 1 << 20,
	GUARD_SIZE = 1 << 20,
	CPU_SECONDS_FOR_REQUEST = 1,
	SECONDS_FOR_REQUEST = 60,
	SIGNAL_STACK_SIZE = 64 << 10
};

const bool host_is_linked = true;

struct known_symbol {
	char *name, *module; /* NULL if there is none */
	uint64_t address;
};

static struct {
	struct tep_handle *tep;
	struct text answers; /* that are not sent yet */
	char *record_end;    /* no byte from here on can be read */
	struct idmap addresses;
	VEC(struct known_symbol) symbols;
	struct arena arena;
} host;

static void send_answers(void)
{
	if (!file_write(STDIN_FILENO, text_slice(&host.answers)))
		_exit(EXIT_FAILURE);
	host.answers.len = 0;
}

/* The answers so far tell the parent which request was fatal. */
static void on_fault(int number)
{
	(void)number;
	send_answers();
	_exit(EXIT_FAILURE);
}

static void catch_faults(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF };
	static char stack[SIGNAL_STACK_SIZE];
	struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_ONSTACK };
	sigset_t none;

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigaction(faults[i], &action, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The host ends when its parent closes the socket. */
static void receive_bytes(void *out, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(STDIN_FILENO, (char *)out + done, size - done);

		if (count <= 0)
			_exit(EXIT_SUCCESS);
		done += (size_t)count;
	}
}

static enum packet_kind receive(struct text *body)
{
	struct packet_header header;

	receive_bytes(&header, sizeof(header));
	body->len = 0;
	receive_bytes(text_room(body, header.size), header.size);
	body->len = header.size;
	return header.kind;
}

static struct known_symbol ask_for_symbol(uint64_t address)
{
	struct known_symbol symbol = { 0 };
	SCOPED(text) answer = { 0 };

	packet_add(&host.answers, PACKET_WANTS_SYMBOL, BYTES_OF(address), slice_of(""));
	send_answers();
	receive(&answer);
	if (!answer.len)
		return symbol;
	struct slice module = slice_from(text_slice(&answer), sizeof(symbol.address));

	memcpy(&symbol.address, answer.at, sizeof(symbol.address));
	symbol.name = (char *)arena_string(&host.arena, slice_cut(&module, 0));
	symbol.module = module.len ? (char *)arena_string(&host.arena, module) : NULL;
	return symbol;
}

static char *resolve(void *context, unsigned long long *address, char **module)
{
	uint32_t number = idmap_add(&host.addresses, *address);

	(void)context;
	if (number == host.symbols.count)
		vec_push(host.symbols, ask_for_symbol(*address));
	const struct known_symbol *symbol = &host.symbols.at[number];

	*address = symbol->address;
	*module = symbol->module;
	return symbol->name;
}

static void start(const struct host_start *how)
{
	char *pages = mmap(NULL, LARGEST_RECORD + GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED || mprotect(pages, LARGEST_RECORD, PROT_READ | PROT_WRITE) < 0)
		_exit(EXIT_FAILURE);
	host.record_end = pages + LARGEST_RECORD;
	tep_set_long_size(host.tep, how->long_size);
	tep_set_local_bigendian(host.tep, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_file_bigendian(host.tep, how->is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_function_resolver(host.tep, resolve, NULL);
	tep_load_plugins(host.tep);
}

static void add_option(char *option)
{
	char *value = strchr(option, '=');

	if (value)
		*value++ = 0;
	tep_plugin_add_option(option, value);
}

static void add_string(const char *body)
{
	SCOPED(text) quoted = { 0 };
	uint64_t address;

	memcpy(&address, body, sizeof(address));
	/* The library takes off quotes and a "\n" as the file has them, and reads before a string that is too short for
	 * those. */
	text_printf(&quoted, "\"%s\\n\"", body + sizeof(address));
	tep_register_print_string(host.tep, text_terminated(&quoted), address);
}

static void parse_format(struct slice body)
{
	bool ignores_handler = body.at[0];
	struct slice format = slice_from(body, 1), system = slice_cut(&format, 0);
	struct tep_event *event = NULL;
	Dl_info plugin = { .dli_fname = "" };

	tep_parse_format(host.tep, &event, format.at, format.len, system.at);
	bool is_usable = event && !(event->flags & TEP_EVENT_FL_FAILED);

	if (event && ignores_handler)
		event->flags |= TEP_EVENT_FL_NOHANDLE;
	else if (event && event->handler)
		dladdr((void *)event->handler, &plugin);
	packet_add(&host.answers, PACKET_PARSED, BYTES_OF(is_usable), slice_of(plugin.dli_fname));
}

/* Each payload ends where the guard begins, so a read beyond it is a fault, and not a made-up value. */
static void print_records(struct slice body)
{
	struct trace_seq printed;
	struct host_record header;

	trace_seq_init(&printed);
	for (; body.len; body = slice_from(body, sizeof(header) + header.size)) {
		memcpy(&header, body.at, sizeof(header));
		if (header.size > LARGEST_RECORD)
			on_fault(0);
		struct tep_record record = { .ts = (uint64_t)header.time,
					     .cpu = (int)header.cpu,
					     .size = (int)header.size,
					     .data = memcpy(host.record_end - header.size, body.at + sizeof(header),
							    header.size) };

		trace_seq_reset(&printed);
		tep_print_event(host.tep, &printed, &record, "%s", TEP_PRINT_INFO);
		packet_add(&host.answers, PACKET_TEXT, slice_until_nul((struct slice){ printed.buffer, printed.len }),
			   slice_of(""));
	}
	trace_seq_destroy(&printed);
}

static void serve(enum packet_kind kind, struct text *body)
{
	if (kind == PACKET_OPTION)
		add_option((char *)text_terminated(body));
	else if (kind == PACKET_START)
		start((const struct host_start *)body->at);
	else if (kind == PACKET_STRING)
		add_string(text_terminated(body));
	else if (kind == PACKET_FORMAT)
		parse_format(text_slice(body));
	else if (kind == PACKET_RECORDS)
		print_records(text_slice(body));
}

/* This runs before main(), so that the tests and the fuzzers can be their own hosts too. */
__attribute__((constructor)) static void be_host_if_so_named(void)
{
	if (strcmp(program_invocation_name, HOST_NAME) != 0)
		return;
	struct text body = { 0 };

	catch_faults();
	host.tep = tep_alloc();
	for (;;) {
		enum packet_kind kind = receive(&body);

		setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = CPU_SECONDS_FOR_REQUEST }, NULL);
		/* A plugin that sleeps for ever must not outlive a parent that is killed meanwhile. */
		alarm(SECONDS_FOR_REQUEST);
		serve(kind, &body);
		alarm(0);
		send_answers();
	}
}
