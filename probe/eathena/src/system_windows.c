#include "system.h"

#include <direct.h>
#include <intrin.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

uint64_t wall_clock_now(void) {
    static double ns_per_count;
    LARGE_INTEGER count;
    if (ns_per_count == 0) {
        QueryPerformanceFrequency(&count);
        ns_per_count = 1e9 / (double)count.QuadPart;
    }
    QueryPerformanceCounter(&count);
    return (uint64_t)((double)count.QuadPart * ns_per_count);
}

static double measure_ns_per_cycle(void) {
    uint64_t start_ns = wall_clock_now();
    uint64_t start_cycles = __rdtsc();
    Sleep(50);
    return (double)(wall_clock_now() - start_ns) / (double)(__rdtsc() - start_cycles);
}

// GetThreadTimes moves only every 16 ms. Cycles are exact, but some emulators do not count them.
uint64_t thread_clock_now(void) {
    static double ns_per_cycle;
    ULONG64 cycles = 0;
    if (!QueryThreadCycleTime(GetCurrentThread(), &cycles)) {
        return wall_clock_now();
    }
    if (ns_per_cycle == 0) {
        ns_per_cycle = measure_ns_per_cycle();
    }
    return (uint64_t)((double)cycles * ns_per_cycle);
}

int64_t unix_ms(void) {
    const int64_t ms_from_1601_to_1970 = 11644473600000;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    uint64_t tenths_of_microseconds = (uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (int64_t)(tenths_of_microseconds / 10000) - ms_from_1601_to_1970;
}

struct tm local_time(time_t instant) {
    struct tm local = {};
    localtime_s(&local, &instant);
    return local;
}

void make_folder(const char *path) {
    _mkdir(path);
}

// The file takes its folder's permissions, as the server's own passwords do.
bool replace_private_file(const char *path, const char *draft, const char *text) {
    FILE *file = fopen(draft, "wb");
    if (file == NULL) {
        return false;
    }
    bool is_written = fputs(text, file) >= 0 && fflush(file) == 0 && _commit(_fileno(file)) == 0;
    fclose(file);
    return is_written && MoveFileExA(draft, path, MOVEFILE_REPLACE_EXISTING);
}
