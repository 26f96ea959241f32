#include "console.h"

#include <stdarg.h>
#include <stdio.h>

void console_print(enum level level, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    server_print(level, line);
}

void chat_print(int connection, const char *format, ...) {
    // The most that a client takes.
    char line[255];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    server_tell(connection, line);
}
