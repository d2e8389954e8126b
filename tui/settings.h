/* What the config file says of keys, colours and columns. */
#pragma once

#include "model/config.h"

/* Before the browser starts. An error names the file and the line. */
bool settings_apply(const struct config *config, struct error *err);
