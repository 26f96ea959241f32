// Names scripts, commands, packets and queries, the same way for every server.

#ifndef MAPLENS_ACTIVITIES_H
#define MAPLENS_ACTIVITIES_H

#include "cost.h"

#include <stdarg.h>

// `label` and `path` may be null.
struct named_work npc_script_begin(const char *npc_name, const char *label, const char *path,
                                   int m);
struct named_work item_script_begin(int m);

// Pass the server's own name for it: nothing that a player typed may be kept.
struct named_work command_begin(const char *command);

// Packet numbers differ from one client version to the next, so the usual ones get a word too.
// `purpose` gives it, or null. Pass only numbers that the server handles, since a client can send
// any.
maplens_activity name_of_packet(uint16_t number, const char *(*purpose)(uint16_t number));

maplens_activity name_of_char_server_input(void);

maplens_activity name_of_query_format(const char *format, va_list arguments);

// A statement hides its SQL, so the latest are remembered from when they were prepared. Preparing
// waits for the database too, and counts as a run. End both with query_end.
struct job statement_prepare_begin(const void *statement, maplens_activity name);
struct job statement_execute_begin(const void *statement);

#endif
