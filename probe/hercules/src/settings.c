#include "settings.h"

#include "hercules_api.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define PATH "conf/import/maplens.conf"

enum { MAX_FILE_BYTES = 65536 };

struct settings settings = {
    .spool = "log/maplens",
    .server = "map-server",
    .state = "save/maplens",
    .max_spool_mib = 2048,
    .flush_seconds = 10,
    .staff_level = 1,
    .idle_after_seconds = 300,
};

// Each has one of `text`, `flag` and `number`.
static const struct key {
    const char *name;
    char *text;
    bool *flag;
    int *number;
    int least, most;
} KEYS[] = {
    {"spool", .text = settings.spool},
    {"server", .text = settings.server},
    {"world", .text = settings.world},
    {"player_key", .text = settings.player_key},
    {"policy", .text = settings.policy},
    {"state", .text = settings.state},
    {"follow_policy", .flag = &settings.follow_policy},
    {"durable_bosses", .flag = &settings.durable_bosses},
    {"max_spool_mib", .number = &settings.max_spool_mib, .least = 1, .most = 1000000},
    {"flush_seconds", .number = &settings.flush_seconds, .least = 1, .most = 3600},
    {"staff_level", .number = &settings.staff_level, .least = 1, .most = 1000000},
    {"idle_after_seconds", .number = &settings.idle_after_seconds, .least = 0, .most = 1000000},
};

static const struct key *find_key(const char *name) {
    for (int i = 0; i < ARRAYLENGTH(KEYS); i++) {
        if (strcmp(KEYS[i].name, name) == 0) {
            return &KEYS[i];
        }
    }
    return NULL;
}

static bool apply(const struct config_setting_t *entry, char *problem, size_t problem_size) {
    const struct key *key = find_key(config_setting_name(entry));
    if (key == NULL) {
        snprintf(problem, problem_size, "is not a setting");
        return false;
    }
    if (key->text != NULL) {
        const char *text = libconfig->setting_get_string(entry);
        if (text == NULL || strlen(text) >= SETTING_TEXT_SIZE) {
            snprintf(problem, problem_size, "must be text in double quotes, under %d bytes",
                     SETTING_TEXT_SIZE);
            return false;
        }
        strcpy(key->text, text);
        return true;
    }
    if (key->flag != NULL) {
        if (config_setting_type(entry) != CONFIG_TYPE_BOOL) {
            snprintf(problem, problem_size, "must be true or false, without quotes");
            return false;
        }
        *key->flag = libconfig->setting_get_bool(entry);
        return true;
    }
    int number = libconfig->setting_get_int(entry);
    if (config_setting_type(entry) != CONFIG_TYPE_INT || number < key->least ||
        number > key->most) {
        snprintf(problem, problem_size, "must be a whole number from %d to %d, without quotes",
                 key->least, key->most);
        return false;
    }
    *key->number = number;
    return true;
}

static bool parse(const char *text, char *error, size_t error_size) {
    struct config_t config;
    libconfig->init(&config);
    bool is_valid = libconfig->read_string(&config, text) == CONFIG_TRUE;
    if (!is_valid) {
        snprintf(error, error_size, PATH ", line %d: %s", config_error_line(&config),
                 config_error_text(&config));
    }
    const struct config_setting_t *root = config_root_setting(&config);
    for (int i = 0; is_valid && i < libconfig->setting_length(root); i++) {
        const struct config_setting_t *entry = libconfig->setting_get_elem(root, i);
        char problem[80];
        is_valid = apply(entry, problem, sizeof problem);
        if (!is_valid) {
            snprintf(error, error_size, PATH ", line %u: `%s` %s",
                     config_setting_source_line(entry), config_setting_name(entry), problem);
        }
    }
    libconfig->destroy(&config);
    if (is_valid && settings.follow_policy && settings.policy[0] == '\0') {
        snprintf(error, error_size, PATH ": `follow_policy` is true, but `policy` names no file");
        return false;
    }
    return is_valid;
}

bool settings_read(char *error, size_t error_size) {
    static char text[MAX_FILE_BYTES + 1];
    FILE *file = fopen(PATH, "rb");
    if (file == NULL && errno == ENOENT) {
        return true;
    }
    size_t size = file == NULL ? 0 : fread(text, 1, sizeof text, file);
    const char *problem = file == NULL || ferror(file) ? strerror(errno)
                          : size > MAX_FILE_BYTES      ? "it is over 64 KiB"
                          : strlen(text) != size       ? "it is not UTF-8. Save it in that encoding"
                                                       : NULL;
    if (file != NULL) {
        fclose(file);
    }
    if (problem != NULL) {
        snprintf(error, error_size, PATH ": %s", problem);
        return false;
    }
    // Windows editors write a byte order mark, which libconfig calls a syntax error.
    return parse(strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text, error, error_size);
}
