/* What the config file says of keys, colours and columns. */
#pragma once

#include "model/config.h"

/* Call it before the browser starts. An error names the file and the line. */
bool settings_apply(const struct config *config, struct error *err);
