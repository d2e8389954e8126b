/*
 * This works out when a recording was made, by this machine's time of day. That tells whether a program has been
 * rewritten since.
 */
#include "loader/perf/perf.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/clock.h"

/* perf's clock may be this far ahead of ours, and perf may take this long to finish its file. */
#define CLOCK_SKEW (5 * SECOND)
#define FINISHING_TIME (60 * SECOND)

static int64_t nanoseconds_of(struct timespec time)
{
	return nanoseconds_since_1970(time.tv_sec, time.tv_nsec);
}

/* Returns 0 if there is no such clock. */
static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	return clock >= 0 && clock_gettime(clock, &now) == 0 ? nanoseconds_of(now) : 0;
}

/* No program can ask for perf's own clock, but it runs much as the raw monotonic one does. */
static int64_t recorded_clock_now(const struct perf *perf)
{
	const struct perf_attr *first = perf->attrs.at;

	return read_clock(attr_has(first, FLAG_USE_CLOCKID) ? first->clock : CLOCK_MONOTONIC_RAW);
}

/* A pipe, or a temporary copy, has just been written. */
static int64_t last_written(const struct file *file)
{
	struct stat status;

	if (file->is_pipe || fstat(file->fd, &status) < 0)
		return read_clock(CLOCK_REALTIME);
	return nanoseconds_of(status.st_mtim);
}

struct recording_date perf_date(const struct perf *perf, int64_t last)
{
	const struct provenance *origin = &perf->source->provenance;
	struct recording_date date = { .not_after = last_written(&perf->source->file) };
	int64_t now = recorded_clock_now(perf);
	struct utsname own;

	if (perf->cut.has_date)
		return perf->cut.date;
	if (!perf->has_time)
		return date;
	if (origin->knows_time_of_day) {
		date.certainty = DATE_KNOWN;
		date.time_of_day_offset = origin->time_of_day_offset;
		return date;
	}
	/*
	 * Otherwise the times count from a boot. That can be the current boot only if it runs the same kernel and has
	 * lasted long enough.
	 */
	if (last - CLOCK_SKEW > now || uname(&own) < 0 ||
	    (origin->release && strcmp(origin->release, own.release) != 0))
		return date;
	date.time_of_day_offset = read_clock(CLOCK_REALTIME) - now;

	/* A file's date proves nothing alone, but it would hardly agree with the times of another boot. */
	int64_t lag = date.not_after - (date.time_of_day_offset + last);

	date.certainty = lag >= -CLOCK_SKEW && lag <= FINISHING_TIME ? DATE_KNOWN : DATE_IF_THIS_BOOT;
	return date;
}

bool perf_seems_of_running_kernel(const struct perf *perf)
{
	const char *release = perf->source->provenance.release;
	int64_t booted = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
	int64_t written = perf->cut.has_date ? perf->cut.date.not_after : last_written(&perf->source->file);
	struct utsname own;

	return perf->host_name && release && uname(&own) == 0 && strcmp(own.nodename, perf->host_name) == 0 &&
	       strcmp(own.release, release) == 0 && written > booted;
}
