#include "loader/plugins/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000, LONGEST_ANSWER = 1 << 20, READ_SIZE = 256 << 10 };

/* libtraceevent finds a user's own plugins through these two variables. */
static bool leads_to_own_plugins(const char *variable)
{
	struct slice rest = slice_of(variable);

	return slice_eat(&rest, "HOME=") || slice_eat(&rest, "TRACEEVENT_PLUGIN_DIR=");
}

/* The host gets no terminal, so that nothing that a plugin prints can reach the screen. */
static bool spawn_host(int socket, bool takes_own_plugins, pid_t *process)
{
	VEC(char *) variables = { 0 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	for (char **variable = environ; *variable; variable++)
		if (takes_own_plugins || !leads_to_own_plugins(*variable))
			vec_push(variables, *variable);
	vec_push(variables, NULL);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	int failure = posix_spawn(process, "/proc/self/exe", &actions, &attributes, (char *[]){ HOST_NAME, NULL },
				  variables.at);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	vec_free(variables);
	return !failure;
}

static void describe_target(struct connection *connection, const struct plugin_options *options)
{
	const struct target *target = connection->target;
	const struct printk_strings *strings = &target->strings;
	struct host_start start = { .long_size = (uint8_t)target->long_size,
				    .is_big_endian = target->swap != HOST_IS_BIG_ENDIAN };

	vec_each(setting, options->settings)
		packet_add(&connection->requests, PACKET_OPTION, slice_of(*setting), slice_of(""));
	packet_add(&connection->requests, PACKET_START, BYTES_OF(start), slice_of(""));
	vec_each(string, strings->all)
		packet_add(&connection->requests, PACKET_STRING, BYTES_OF((*string)->address), (*string)->text);
}

struct connection *connection_open(const struct catalog *catalog, const struct target *target,
				   const struct plugin_options *options)
{
	int ends[2];
	pid_t process;

	if (!plugins_are_available() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return NULL;
	bool is_running = spawn_host(ends[1], options->use == PLUGINS_EVERYWHERE, &process);

	close(ends[1]);
	if (!is_running) {
		close(ends[0]);
		return NULL;
	}
	struct connection *connection = NEW(struct connection);

	*connection = (struct connection){ .target = target,
					   .has_format = NEW_ARRAY(bool, catalog->types.count),
					   .process = process,
					   .socket = ends[0] };
	describe_target(connection, options);
	return connection;
}

void connection_close(struct connection *connection)
{
	kill(connection->process, SIGKILL);
	while (waitpid(connection->process, NULL, 0) < 0 && errno == EINTR)
		continue;
	close(connection->socket);
	text_free(&connection->requests);
	text_free(&connection->received);
	free(connection->has_format);
	free(connection);
}

static bool await(const struct connection *connection, short event)
{
	int ready;

	while ((ready = poll(&(struct pollfd){ .fd = connection->socket, .events = event }, 1, PATIENCE_MS)) < 0 &&
	       errno == EINTR)
		continue;
	return ready > 0;
}

static bool send_requests(struct connection *connection)
{
	struct slice rest = text_slice(&connection->requests);

	while (rest.len && await(connection, POLLOUT)) {
		ssize_t count = send(connection->socket, rest.at, rest.len, MSG_NOSIGNAL | MSG_DONTWAIT);

		if (count < 0 && errno != EAGAIN)
			break;
		rest = slice_from(rest, (size_t)MAX(count, 0));
	}
	connection->requests.len = 0;
	return !rest.len;
}

/* Returns false unless so many bytes can be had that are not taken yet. */
static bool receive_at_least(struct connection *connection, size_t size)
{
	struct text *received = &connection->received;

	if (received->len - connection->taken >= size)
		return true;
	received->len -= connection->taken;
	if (connection->taken)
		memmove(received->at, received->at + connection->taken, received->len);
	connection->taken = 0;
	while (received->len < size && await(connection, POLLIN)) {
		ssize_t count = recv(connection->socket, text_room(received, READ_SIZE), READ_SIZE, MSG_DONTWAIT);

		if (count <= 0)
			break;
		received->len += (size_t)count;
	}
	return received->len >= size;
}

static void answer_with_symbol(struct connection *connection, struct printer *printer, struct slice question)
{
	SCOPED(text) answer = { 0 };
	uint64_t address;

	memcpy(&address, question.at, sizeof(address));
	const struct symbol *symbol = printer_symbol(printer, address);

	if (symbol) {
		struct slice module = symbol->module;

		slice_eat(&module, "[");
		text_add(&answer, BYTES_OF(symbol->address));
		text_add_padded(&answer, symbol->name);
		text_char(&answer, 0);
		text_add(&answer, slice_cut(&module, ']'));
	}
	packet_add(&connection->requests, PACKET_SYMBOL, text_slice(&answer), slice_of(""));
}

bool connection_receive(struct connection *connection, struct printer *printer, enum packet_kind kind,
			struct slice *body)
{
	struct packet_header header;

	while (send_requests(connection) && receive_at_least(connection, sizeof(header))) {
		memcpy(&header, connection->received.at + connection->taken, sizeof(header));
		if (header.size > LONGEST_ANSWER || !receive_at_least(connection, sizeof(header) + header.size))
			break;
		*body = (struct slice){ connection->received.at + connection->taken + sizeof(header), header.size };
		connection->taken += sizeof(header) + header.size;
		if (header.kind != PACKET_WANTS_SYMBOL || header.size != sizeof(uint64_t))
			return header.kind == kind;
		answer_with_symbol(connection, printer, *body);
	}
	return false;
}
