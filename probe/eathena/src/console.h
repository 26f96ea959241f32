// Lines for the server's console, and for a game master's chat window.

#ifndef MAPLENS_CONSOLE_H
#define MAPLENS_CONSOLE_H

#include "server.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define CHECKED_FORMAT __attribute__((format(printf, 2, 3)))
#else
#define CHECKED_FORMAT
#endif

CHECKED_FORMAT void console_print(enum level level, const char *format, ...);
CHECKED_FORMAT void chat_print(int connection, const char *format, ...);

#endif
