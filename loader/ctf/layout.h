/* These are the constants of the Common Trace Format, and of what trnav adds to the traces that it writes. */
#pragma once

#define CTF_PACKET_MAGIC 0xc1fc1fc1
#define CTF_METADATA_MAGIC 0x75d11d57
#define CTF_INDEX_MAGIC 0xc1f1dcc1
#define CTF_METADATA_FILE "metadata"
#define CTF_TSDL_SIGNATURE "/* CTF 1."
#define CTF_FRAGMENT_SEPARATOR '\x1e'

enum { CTF_UUID_SIZE = 16 };

/* In the metadata, these begin a line of a cut's record and a line of kallsyms. Other readers see comments. */
#define CTF_COMMENT_PREFIX "// "
#define CTF_SYMBOL_PREFIX CTF_COMMENT_PREFIX "symbol "

/* These are names in the metadata's environment. The first two are followed by a number from 1. */
#define CTF_DAMAGE_SETTING "input_damage_"
#define CTF_TICKS_SETTING "buffer_in_ticks_" /* its value is the buffer's name in the packets, or empty */
#define CTF_STATES_SETTING "task_states_as_in_release"
#define CTF_CPUS_SETTING "cpu_count"
#define CTF_RAW_SYSCALLS_SETTING "unknown_syscalls_are_all"

/* The first is a field of the packet context, and the second a field of an event. */
#define CTF_BUFFER_FIELD "buffer"
#define CTF_TASK_NAME_FIELD "common_comm"
