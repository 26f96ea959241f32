// The latest stalls, in words for a game master.

#ifndef MAPLENS_STALL_LINES_H
#define MAPLENS_STALL_LINES_H

#include "maplens.h"

// Calls `say` with each line, and with `listener` as it was given.
void stall_lines(const maplens_probe *probe, void (*say)(int listener, const char *line),
                 int listener);

#endif
