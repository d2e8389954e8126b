/* The event types, symbols and strings of a small pretended kernel, which every made-up recording has. */
#pragma once

#include "tests/support/layout.h"

/* An event's id in a file is its number here plus one. */
enum kernel_event {
	EV_STACK,    /* size, frames */
	EV_PRINT,    /* ip, text */
	EV_SWITCH,   /* prev_comm, prev_pid, prev_prio, prev_state, next_comm, next_pid, next_prio */
	EV_WAKEUP,   /* comm, pid, prio, target_cpu */
	EV_FORK,     /* parent_comm, parent_pid, child_comm, child_pid */
	EV_EXEC,     /* filename, pid, old_pid */
	EV_RENAME,   /* pid, oldcomm, newcomm */
	EV_SOFTIRQ,  /* vec */
	EV_OPENED,   /* ret */
	EV_KMALLOC,  /* call_site, bytes, flags */
	EV_NUMBERS,  /* a, b, u, big, small */
	EV_IDLE,     /* state, cpu */
	EV_CPU_TICK, /* no fields; its name has a hyphen */
	EV_COUNT,
};

/* Functions of 0x100 bytes each. They fit a long of either size. */
#define AT_SCHEDULE UINT64_C(0xc1000000)
#define AT_VFS_READ UINT64_C(0xc1000100)
#define AT_VFS_WRITE UINT64_C(0xc1000200)

extern const struct event_spec kernel_events[EV_COUNT];
extern const char kernel_symbols[];

void kernel_lay_out(struct machine machine, struct layout layouts[EV_COUNT]);
/* A kernel stack's payload; @frames ends with 0. */
void kernel_stack_payload(const struct layout *layout, int32_t task, const uint64_t *frames, struct text *out);
