// What differs between Windows and the other systems.

#ifndef MAPLENS_SYSTEM_H
#define MAPLENS_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// Nanoseconds, by the monotonic clock.
uint64_t wall_clock_now(void);

// Nanoseconds that this thread has run for. It is a system call.
uint64_t thread_clock_now(void);

int64_t unix_ms(void);
struct tm local_time(time_t instant);

void make_folder(const char *path);

// The file is whole or as it was, and closed to other users. `draft` is written on the way.
bool replace_private_file(const char *path, const char *draft, const char *text);

#endif
