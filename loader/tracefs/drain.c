#include "loader/tracefs/drain.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "loader/io/spool.h"
#include "loader/tracefs/blocks.h"

/* poll() wakes only when a buffer is as full as buffer_percent says, so a quiet CPU needs a look now and then. */
#define LOOK_INTERVAL (25 * MILLISECOND)
/* A kernel that writes faster than we read is never caught up with. */
#define LONGEST_SWEEP (250 * MILLISECOND)

enum { RUN_SIZE = 160 << 10, MOST_RUN_PAGES = 40, BUSY_SIZE = 16 << 10 };

struct cpu_pipe {
	int fd;
	uint16_t cpu;
	bool is_behind;
	bool is_pollable;	/* poll() would return at once for a CPU that has no buffer */
	struct text unfinished; /* the kernel gives whole pages, but a FIFO in its place may not */
};

struct drain {
	struct spool spool;

	/* These belong to the receiver. */
	VEC(struct cpu_pipe) pipes;
	VEC(struct pollfd) waits;
	struct text pages, settings;
	struct page_runs sweep;
	int64_t next_look;
	bool wakes_in_vain; /* poll() has cut a wait short, and no sweep has found much since */

	pthread_mutex_t lock;
	struct page_runs received;
};

/* With another clock or size of page, what follows would not fit what came before. */
static void read_settings(const struct tracefs *tracefs, struct text *out)
{
	folder_read(tracefs->folder.own, "trace_clock", out);
	folder_read(tracefs->folder.own, "buffer_subbuf_size_kb", out);
}

static bool check_settings(const struct tracefs *tracefs, struct error *cause)
{
	SCOPED(text) now = { 0 };

	read_settings(tracefs, &now);
	return !now.len || slice_equal(text_slice(&now), text_slice(&tracefs->drain->settings)) ||
	       error_set(cause, NO_OFFSET, "the trace's clock or its size of page was changed; follow it anew");
}

/* A large machine has more CPUs than the usual limit on open files allows for. */
static void allow_more_files(size_t count)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur == limit.rlim_max)
		return;
	limit.rlim_cur += MIN(count, limit.rlim_max - limit.rlim_cur);
	setrlimit(RLIMIT_NOFILE, &limit);
}

static bool open_pipe(struct tracefs *tracefs, const char *name, struct error *err)
{
	struct slice rest = slice_of(name);
	SCOPED(text) path = { 0 };
	uint64_t cpu;

	if (!slice_eat(&rest, "cpu") || !slice_eat_number(&rest, 10, &cpu) || rest.len)
		return true;
	if (cpu >= MAX_CPUS)
		return error_set(err, NO_OFFSET, "%s is over the limit of %d CPUs", name, MAX_CPUS);
	text_printf(&path, "per_cpu/%s/trace_pipe_raw", name);
	int fd = openat(tracefs->folder.own, text_terminated(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return errno == ENODEV || errno == ENOENT || folder_fail(path.at, err);
	vec_push(tracefs->drain->pipes, (struct cpu_pipe){ .fd = fd, .cpu = (uint16_t)cpu });
	return true;
}

static bool has_buffer(const struct cpu_pipe *pipe)
{
	struct pollfd wait = { .fd = pipe->fd, .events = POLLIN };

	poll(&wait, 1, 0);
	return !(wait.revents & POLLERR);
}

bool drain_open(struct tracefs *tracefs, void (*add_cpu)(struct tracefs *tracefs, uint16_t cpu), struct error *err)
{
	SCOPED(subfolders) cpus = folder_list(tracefs->folder.own, "per_cpu");
	struct drain *drain = tracefs->drain = NEW(struct drain);
	struct file *file = &tracefs->dat.source->file;

	pthread_mutex_init(&drain->lock, NULL);
	read_settings(tracefs, &drain->settings);
	allow_more_files(cpus.count);
	for (size_t i = 0; i < cpus.count; i++)
		if (!open_pipe(tracefs, cpus.at[i]->d_name, err))
			return false;
	if (!drain->pipes.count)
		return error_set(err, NO_OFFSET, "per_cpu has no trace_pipe_raw that can be read");
	if (!spool_open(&drain->spool, err))
		return false;
	/* The spool is private, so exports are too. */
	file->fd = drain->spool.file.fd;
	fstat(file->fd, &file->status);
	vec_each(pipe, drain->pipes)
		if (has_buffer(pipe))
			add_cpu(tracefs, pipe->cpu);
	return true;
}

/* While they are open, the kernel lets nobody change the tracer or remove the instance. */
static void close_pipes(struct drain *drain)
{
	vec_each(pipe, drain->pipes) {
		close(pipe->fd);
		text_free(&pipe->unfinished);
	}
	vec_free(drain->pipes);
}

void drain_free(struct drain *drain)
{
	if (!drain)
		return;
	close_pipes(drain);
	vec_free(drain->waits);
	text_free(&drain->pages);
	text_free(&drain->settings);
	page_runs_free(&drain->sweep);
	page_runs_free(&drain->received);
	free(drain);
}

/* The kernel gives one page for each read(), but readv() goes on for as long as each of its parts is filled. */
static ssize_t read_pages(int fd, struct text *pages, size_t page_size, size_t count)
{
	struct iovec parts[MOST_RUN_PAGES];
	char *at = text_room(pages, count * page_size);

	for (size_t i = 0; i < count; i++) {
		size_t size = i ? page_size : page_size - pages->len;

		parts[i] = (struct iovec){ .iov_base = at, .iov_len = size };
		at += size;
	}
	return readv(fd, parts, (int)count);
}

/* Reads up to @count whole pages into the drain's pages. */
static void read_pipe(struct tracefs *tracefs, struct cpu_pipe *pipe, size_t count, struct error *cause)
{
	struct text *pages = &tracefs->drain->pages;
	size_t page_size = tracefs->dat.page_size;

	pages->len = 0;
	text_add(pages, text_slice(&pipe->unfinished));
	ssize_t got = read_pages(pipe->fd, pages, page_size, count);

	pipe->is_pollable = got > 0 || (got < 0 && errno == EAGAIN);
	if (got < 0 && errno != EAGAIN && errno != EINTR && errno != ENODEV && check_settings(tracefs, cause))
		error_set(cause, NO_OFFSET, "cannot read CPU %u: %s", pipe->cpu, strerror(errno));
	pages->len += (size_t)MAX(got, 0);
	size_t whole = pages->len - pages->len % page_size;

	pipe->unfinished.len = 0;
	if (whole < pages->len)
		text_add(&pipe->unfinished, slice_from(text_slice(pages), whole));
	pages->len = whole;
}

/* Returns how many bytes it has added to the spool. */
static size_t move_run(struct tracefs *tracefs, struct cpu_pipe *pipe, size_t count, struct error *cause)
{
	struct drain *drain = tracefs->drain;
	struct page_run run = { .cpu = pipe->cpu };
	size_t wanted = count * tracefs->dat.page_size;

	read_pipe(tracefs, pipe, count, cause);
	bool was_filled = drain->pages.len == wanted;

	run.page_count = tracefs_trim_pages(&tracefs->dat, &drain->pages);
	run.size = (uint32_t)drain->pages.len;
	/* Our own reads may be traced, and then there is always one more page with a few events. */
	pipe->is_behind = was_filled && run.size > wanted / 2;
	if (run.page_count && spool_append(&drain->spool, text_slice(&drain->pages), &run.offset, cause))
		vec_push(drain->sweep.all, run);
	return run.size;
}

/* Gives each CPU that is behind one turn. Returns true if any still is. */
static bool take_turns(struct tracefs *tracefs, struct error *cause)
{
	struct drain *drain = tracefs->drain;
	uint64_t page_size = tracefs->dat.page_size, room = 0;
	size_t run_pages = CLAMP(RUN_SIZE / (size_t)page_size, 1, MOST_RUN_PAGES);
	bool is_behind = false;

	vec_each(pipe, drain->pipes) {
		if (!pipe->is_behind)
			continue;
		/* Counting all but a byte of the next page as spent makes a room of less than a page no room at all. */
		if (room < run_pages * page_size)
			room = page_size - 1 +
			       source_room_in_spool(tracefs->dat.source, drain->spool.file.fd,
						    drain->spool.end + page_size - 1, cause);
		if (cause->is_set)
			return false;
		size_t size = move_run(tracefs, pipe, (size_t)MIN(run_pages, room / page_size), cause);

		room -= size;
		drain->wakes_in_vain &= size < BUSY_SIZE;
		is_behind |= pipe->is_behind;
	}
	return is_behind;
}

/* Returns true if it has handed the taker anything. */
static bool sweep(struct tracefs *tracefs, struct error *cause)
{
	struct drain *drain = tracefs->drain;
	int64_t began = clock_now();

	drain->next_look = began + LOOK_INTERVAL;
	drain->sweep.all.count = 0;
	vec_each(pipe, drain->pipes)
		pipe->is_behind = true;
	while (take_turns(tracefs, cause) && clock_now() < began + LONGEST_SWEEP)
		continue;
	if (!drain->sweep.all.count || !check_settings(tracefs, cause))
		return false;
	vec_last(drain->sweep.all)->ends_sweep = true;
	tracefs->dat.source->file.size = drain->spool.end;
	pthread_mutex_lock(&drain->lock);
	vec_each(run, drain->sweep.all)
		vec_push(drain->received.all, *run);
	pthread_mutex_unlock(&drain->lock);
	return true;
}

/*
 * Waits for the next look, or until a buffer is filling up. Returns false if @stop_fd has ended the wait.
 *
 * If buffer_percent is 0, or the kernel is older than it, any event ends a poll(), and waking up makes events. So after
 * a wait that was cut short for little, waits are left to the clock until there is more to read.
 */
static bool await_pages(struct drain *drain, int stop_fd)
{
	int64_t left = MAX(drain->next_look - clock_now(), 0);

	drain->waits.count = 0;
	vec_push(drain->waits, (struct pollfd){ .fd = stop_fd, .events = POLLIN });
	vec_each(pipe, drain->pipes)
		if (!drain->wakes_in_vain && pipe->is_pollable)
			vec_push(drain->waits, (struct pollfd){ .fd = pipe->fd, .events = POLLIN });
	int ready = poll(drain->waits.at, drain->waits.count, (int)((left + MILLISECOND - 1) / MILLISECOND));

	drain->wakes_in_vain |= ready > 0;
	return !drain->waits.at[0].revents;
}

enum reception drain_receive(struct source *source, int stop_fd, struct error *cause)
{
	struct tracefs *tracefs = tracefs_of(source);
	struct drain *drain = tracefs->drain;
	bool goes_on = true, has_pages = false;

	while (goes_on && !has_pages) {
		goes_on = await_pages(drain, stop_fd);
		has_pages = sweep(tracefs, cause);
		goes_on &= !cause->is_set;
	}
	if (goes_on)
		return RECEPTION_GOES_ON;
	close_pipes(drain);
	return RECEPTION_STOPPED;
}

bool drain_collect(struct drain *drain, uint64_t enough, struct page_runs *out)
{
	uint64_t size = 0;
	size_t count = 0;

	pthread_mutex_lock(&drain->lock);
	vec_each(run, drain->received.all) {
		vec_push(out->all, *run);
		count++;
		size += run->size;
		if (run->ends_sweep && size >= enough)
			break;
	}
	size_t left = drain->received.all.count - count;

	if (left)
		memmove(drain->received.all.at, drain->received.all.at + count, left * sizeof(struct page_run));
	drain->received.all.count = left;
	pthread_mutex_unlock(&drain->lock);
	return left;
}
