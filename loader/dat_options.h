/* The numbers of a trace.dat's options and sections. Those who copy or list them need to know no more of the format. */
#pragma once

#include "base/text/slice.h"

/* Options and sections share their numbers. */
enum dat_id {
	DAT_DONE = 0, /* as a section: options */
	DAT_DATE = 1,
	DAT_CPUSTAT = 2,
	DAT_BUFFER = 3,
	DAT_TRACECLOCK = 4,
	DAT_UNAME = 5,
	DAT_HOOK = 6,
	DAT_OFFSET = 7,
	DAT_CPUCOUNT = 8,
	DAT_VERSION = 9,
	DAT_PROCMAPS = 10,
	DAT_TRACEID = 11,
	DAT_TIME_SHIFT = 12,
	DAT_GUEST = 13,
	DAT_TSC2NSEC = 14,
	DAT_STRINGS = 15,
	DAT_HEADER_INFO = 16,
	DAT_FTRACE_EVENTS = 17,
	DAT_EVENT_FORMATS = 18,
	DAT_KALLSYMS = 19,
	DAT_PRINTK = 20,
	DAT_CMDLINES = 21,
	DAT_BUFFER_TEXT = 22,
	DAT_BTF = 23,
	DAT_LAST_BOOT_INFO = 24,
	DAT_MODULES = 25,
	DAT_ID_COUNT,
	DAT_TRNAV_CUT = 0x7472, /* ours, and far from the numbers that trace-cmd gives out */
	DAT_TRNAV_DAMAGE,	/* lines that tell what was wrong with the recording that it was exported from */
	DAT_TRNAV_NOTES,	/* a notebook, as JSON */
};

struct dat_option {
	unsigned id;
	struct slice payload;
};
