/* A connection is the parent's end of one host (see protocol.h). One thread at a time may use it. */
#pragma once

#include <sys/types.h>

#include "loader/plugins/options.h"
#include "loader/plugins/protocol.h"
#include "loader/print/printer.h"

struct connection {
	const struct target *target;
	struct text requests; /* the packets that connection_receive() will send first */
	bool *has_format;     /* by type */
	struct connection *next_idle;

	/* The members below are private. */
	pid_t process;
	int socket;
	struct text received;
	size_t taken;
};

/* Starts a host for the events of @target. Returns NULL if that cannot be done. */
struct connection *connection_open(const struct catalog *catalog, const struct target *target,
				   const struct plugin_options *options);
void connection_close(struct connection *connection);

/*
 * Gives the body of the next answer, which lasts until the next call. It looks up any symbol that the host asks for
 * with @printer. Returns false if the host has died, has stalled or makes no sense; it must then be closed.
 */
bool connection_receive(struct connection *connection, struct printer *printer, enum packet_kind kind,
			struct slice *body);
