#include "system.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t read_clock(clockid_t clock) {
    struct timespec now = {};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t wall_clock_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t thread_clock_now(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

int64_t unix_ms(void) {
    return (int64_t)(read_clock(CLOCK_REALTIME) / 1000000);
}

struct tm local_time(time_t instant) {
    struct tm local = {};
    localtime_r(&instant, &local);
    return local;
}

void make_folder(const char *path) {
    mkdir(path, 0777);
}

bool replace_private_file(const char *path, const char *draft, const char *text) {
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (file < 0) {
        return false;
    }
    ssize_t size = (ssize_t)strlen(text);
    bool is_written = write(file, text, (size_t)size) == size && fsync(file) == 0;
    close(file);
    return is_written && rename(draft, path) == 0;
}
