/* A JIT compiler lists its functions in /tmp/perf-PID.map: a start and a size in hex, and a name, on each line. */
#pragma once

#include "loader/binaries/binary.h"

/* Fills and sorts the binary's functions. Returns why an address that they lack has no name. */
enum namelessness jit_map_read(struct binary *binary);
