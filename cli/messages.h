/* All that the program says outside the browser, and how it ends. */
#pragma once

#include "model/filter/selection.h"

enum exit_status { EXIT_DONE = 0, EXIT_CANNOT = 1, EXIT_USAGE = 2, EXIT_DAMAGED = 3, EXIT_CONDITION_HOLDS = 4 };

/* Prints one escaped line on standard error. Returns false, so that `return complain(...)` works. */
bool complain(const char *format, ...) PRINTF_LIKE(1);

/* This is complain() for what changes neither the output nor the exit status, and which -q therefore leaves out. */
void warn_user(const char *format, ...) PRINTF_LIKE(1);
void silence_warnings(void);

/* Prints an error in something that the user typed, with a caret under the faulty character. Returns false. */
bool complain_about_input(const char *what, const char *input, const struct error *err);

/* Returns false after a message if @time is outside the recording, which must be indexed. */
bool check_within_recording(struct trace *trace, const char *option, int64_t time);

/* Returns false after a message if @typed is no time. It leaves @time as it is if @typed is NULL. */
bool read_time(struct trace *trace, const char *option, const char *typed, int64_t *time);

/* Returns NULL after printing a message. */
struct trace *open_or_complain(struct source_request *files, size_t count, const struct trace_options *options);

/* Waits for the index, says what was damaged, if anything, and returns the exit status for that. */
enum exit_status report_damage(struct trace *trace);

/* Writes to standard output. Returns false after a message, or without one if the pipe's reader has gone. */
bool output(struct slice text);

/* Returns the exit status after output() has failed. A reader that closed the pipe is not a failure. */
enum exit_status output_failure(void);

/* Draws a bar on standard error once the work has taken a while, if that is a terminal and the output is not. */
void progress_show(double progress);
void progress_hide(void);

/*
 * Allows the bar even if the output is a terminal, for a command that prints nothing. Call it before progress_show().
 */
void progress_allow_beside_output(void);
/* This draws the bar, and never stops the work. */
extern const struct progress shown_progress;

/* Shows the bar until the trace is indexed and the selection, which may be NULL, is counted. */
void wait_counted(struct trace *trace, struct selection *selection);

/* Says why an output could not be made. Returns false. */
bool complain_of_writing(const struct error *err);
