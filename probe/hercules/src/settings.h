// Reads conf/import/maplens.conf. The copy beside the Makefile explains each setting.

#ifndef MAPLENS_SETTINGS_H
#define MAPLENS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum { SETTING_TEXT_SIZE = 1024 };

struct settings {
    char spool[SETTING_TEXT_SIZE];
    char server[SETTING_TEXT_SIZE];
    char world[SETTING_TEXT_SIZE];
    char player_key[SETTING_TEXT_SIZE];
    char policy[SETTING_TEXT_SIZE];
    char state[SETTING_TEXT_SIZE];
    int max_spool_mib;
    int flush_seconds;
    int staff_level;
    int idle_after_seconds;
    bool follow_policy;
    bool durable_bosses;
};

extern struct settings settings;

// A missing file leaves the defaults. On failure, `error` names the line and the cause.
bool settings_read(char *error, size_t error_size);

#endif
