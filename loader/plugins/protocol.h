/*
 * libtraceevent and its plugins check no sizes and are not thread-safe. So they run in a *host*: another process of
 * this same program, which can crash or hang at no cost to its parent. The two exchange packets over a socket.
 */
#pragma once

#include "base/text/text.h"

/* A process that is started under this name is a host, and has the socket as its standard input. */
#define HOST_NAME "trnav-plugins"

enum packet_kind {
	/* These go to the host. */
	PACKET_OPTION, /* "name=value" or "name", for the plugins; it comes before PACKET_START */
	PACKET_START,  /* a struct host_start */
	PACKET_STRING, /* a 64-bit address, and the constant string there */
	PACKET_FORMAT, /* a byte that is 1 to ignore any handler, a system's name, a NUL and a format; see PACKET_PARSED
			*/
	PACKET_RECORDS, /* each is a struct host_record and a payload, and is answered by a PACKET_TEXT */
	PACKET_SYMBOL,	/* a 64-bit address, a name, a NUL and a module; empty if there is no symbol */
	/* These come from it. */
	PACKET_PARSED, /* a byte that is 1 if the print format can be used, and the path of the handler's plugin */
	PACKET_TEXT,   /* an event's text */
	PACKET_WANTS_SYMBOL, /* a 64-bit address; it may come at any time, and is answered by PACKET_SYMBOL */
};

struct packet_header {
	uint32_t kind, size;
};

struct host_start {
	uint8_t long_size;
	bool is_big_endian;
};

struct host_record {
	int64_t time;
	uint32_t size, cpu;
};

static inline void packet_add(struct text *out, enum packet_kind kind, struct slice first, struct slice second)
{
	struct packet_header header = { .kind = kind, .size = (uint32_t)(first.len + second.len) };

	text_add(out, (struct slice){ (const char *)&header, sizeof(header) });
	text_add(out, first);
	text_add(out, second);
}

#define BYTES_OF(variable) ((struct slice){ (const char *)&(variable), sizeof(variable) })

/* The static program has no host.c, and there the address of this is NULL. */
extern const bool host_is_linked __attribute__((weak));
