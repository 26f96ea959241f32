// The functions that differ between systems. It writes into the current folder.

#include "../src/system.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void unix_time_agrees_with_the_c_library(void) {
    time_t before = time(NULL);
    int64_t now_ms = unix_ms();
    assert(before - 1 <= now_ms / 1000 && now_ms / 1000 <= time(NULL) + 1);
}

static void local_time_agrees_with_the_c_library(void) {
    time_t instant = 1741975200;
    struct tm local = local_time(instant);
    assert(mktime(&local) == instant);
}

static void a_busy_thread_gains_time_no_faster_than_the_wall_clock(void) {
    thread_clock_now();
    uint64_t wall_ns = wall_clock_now();
    uint64_t thread_ns = thread_clock_now();
    while (thread_clock_now() - thread_ns < 100000000) {
    }
    assert(wall_clock_now() - wall_ns > 95000000);
}

static void a_file_is_replaced_whole(void) {
    make_folder("kept");
    assert(replace_private_file("kept/file", "kept/draft", "a longer first text"));
    assert(replace_private_file("kept/file", "kept/draft", "second\n"));
    assert(!replace_private_file("missing/file", "missing/draft", "third"));
    char text[32] = {0};
    FILE *file = fopen("kept/file", "rb");
    assert(fread(text, 1, sizeof text - 1, file) == 7 && strcmp(text, "second\n") == 0);
    fclose(file);
}

int main(void) {
    unix_time_agrees_with_the_c_library();
    local_time_agrees_with_the_c_library();
    a_busy_thread_gains_time_no_faster_than_the_wall_clock();
    a_file_is_replaced_whole();
}
