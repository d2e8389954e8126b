/* All that the program says outside the browser, and how it ends. */
#pragma once

#include "model/filter/selection.h"

enum exit_status { EXIT_DONE = 0, EXIT_CANNOT = 1, EXIT_USAGE = 2, EXIT_DAMAGED = 3 };

/* One escaped line on standard error. Returns false, so that `return complain(...)` works. */
bool complain(const char *format, ...) PRINTF_LIKE(1);

/* An error in something that the user typed, with a mark under the faulty character. Returns false. */
bool complain_about_input(const char *what, const char *input, const struct error *err);

/* Waits for the index. False after a message, if @typed is no time, or one outside the recording. */
bool read_time_within(struct trace *trace, const char *option, const char *typed, int64_t *time);

/* NULL after a message. */
struct trace *open_or_complain(struct source_request *files, size_t count, const struct trace_options *options);

/* Say what was damaged, if anything, once the trace is indexed, and give the exit status for it. */
enum exit_status report_damage(struct trace *trace);

/* To standard output. False after a message, or without one if the reader has gone. */
bool output(struct slice text);

/* For when output() has failed: a reader that has seen enough is no failure. */
enum exit_status output_failure(void);

/* A bar on standard error, if that is a terminal and the output is not, for work that takes a while. */
void progress_show(double progress);
void progress_hide(void);

/* For a command that prints nothing: the output may be a terminal too. Before the first progress_show(). */
void progress_allow_beside_output(void);
extern const struct progress shown_progress;

/* Under that bar, wait until the trace is indexed and the selection, which may be NULL, is counted. */
void wait_counted(struct trace *trace, struct selection *selection);

/* For a caller that opens the recording itself: an open_watcher's report, and the message if it fails. */
bool progress_of_opening(void *context, const char *doing, uint64_t done, uint64_t total);
void complain_of_opening(const struct source_request *files, const struct error *err);
