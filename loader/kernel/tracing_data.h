/* The tracing data is the kernel's description of its events, which both trace.dat and perf.data embed. */
#pragma once

#include "base/io/cursor.h"
#include "loader/reader.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"
#define TRACING_PAGE_LABEL "header_page"
#define TRACING_EVENT_LABEL "header_event"
#define TRACING_FTRACE_SYSTEM "ftrace" /* whose formats are stored apart */

enum { TRACING_LARGEST_TEXT = 1 << 30 };

/* Each function below reads its part at @cursor. The texts last as long as the recording. */
struct tracing_data {
	struct source *source;
	struct cursor *cursor;
	void (*take_format)(void *context, const char *system, struct slice text, uint64_t offset, struct error *err);
	void *context;
};

struct page_layout {
	struct slice page_text, event_text;
	struct field commit;
	uint32_t header_size, page_size;
};

/* Works out the rest of @layout from its two texts, and gives it to the source. It also sets the target's long_size. */
bool tracing_parse_page_layout(struct source *source, struct page_layout *layout, uint64_t offset, struct error *err);

bool tracing_read_page_layout(const struct tracing_data *data, struct page_layout *layout);
void tracing_read_ftrace_formats(const struct tracing_data *data);
void tracing_read_systems(const struct tracing_data *data);
struct slice tracing_read_printk_strings(const struct tracing_data *data);

/* Reads a length of @size_bytes bytes, and then that much text. */
struct slice tracing_read_text(const struct tracing_data *data, unsigned size_bytes, const char *what);

/* Looks for a run of zeros, which a crash leaves in place of unwritten data, and reports it as damage. */
bool tracing_text_has_hole(struct source *source, struct slice text, uint64_t offset, const char *what);
