#include "stall_lines.h"

#include <stdio.h>
#include <time.h>

// As many as a chat window shows beside the other lines.
enum { MOST_LINES = 5 };

struct listing {
    void (*say)(int listener, const char *line);
    int listener;
    int count;
};

static void list_stall(void *context, int64_t start_ms, uint64_t took_ns, const char *cause) {
    struct listing *listing = context;
    if (listing->count++ >= MOST_LINES) {
        return;
    }
    time_t start = (time_t)(start_ms / 1000);
    struct tm local = {0};
    localtime_r(&start, &local);
    char when[32];
    strftime(when, sizeof when, "%b %d %H:%M:%S", &local);
    char line[250];
    snprintf(line, sizeof line, "Stall of %.2f s at %s: %s", (double)took_ns / 1e9, when, cause);
    listing->say(listing->listener, line);
}

void stall_lines(const maplens_probe *probe, void (*say)(int listener, const char *line),
                 int listener) {
    struct listing listing = {.say = say, .listener = listener};
    maplens_each_stall(probe, list_stall, &listing);
    if (listing.count == 0) {
        say(listener, "No stall since the server started.");
    }
}
