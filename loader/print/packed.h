/* trace_printk() records the address of its format and its arguments as vbin_printf() packs them. */
#pragma once

#include "loader/print/printer.h"

/* False, with nothing written, if the event lacks the fields or the recording lacks the format. */
bool packed_print(struct printer *printer, const struct event_type *type, struct slice payload);
