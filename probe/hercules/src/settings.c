#include "settings.h"

#include "hercules_api.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PATH "conf/import/maplens.conf"
// No setting can move it.
#define LAST_GOOD_PATH "save/maplens-last-good.conf"

enum { MAX_FILE_BYTES = 65536 };

static const struct settings DEFAULTS = {
    .spool = "log/maplens",
    .server = "map-server",
    .state = "save/maplens",
    .max_spool_mib = 2048,
    .flush_seconds = 10,
    .stall_after_ms = 250,
    .staff_level = 1,
    .idle_after_seconds = 300,
    .boss_respawn_minutes = 60,
};

struct settings settings;
char settings_mistake[512];
char settings_former_state[SETTING_TEXT_SIZE];

// Of the file that was read last.
static char file_text[MAX_FILE_BYTES + 1];

// Each has one of `text`, `flag` and `number`.
static const struct key {
    const char *name;
    char *text;
    bool *flag;
    int *number;
    int least, most;
    bool is_required;
} KEYS[] = {
    {"spool", .text = settings.spool, .is_required = true},
    {"server", .text = settings.server, .is_required = true},
    {"world", .text = settings.world},
    {"player_key", .text = settings.player_key},
    {"policy", .text = settings.policy},
    {"state", .text = settings.state, .is_required = true},
    {"follow_policy", .flag = &settings.follow_policy},
    {"durable_bosses", .flag = &settings.durable_bosses},
    {"max_spool_mib", .number = &settings.max_spool_mib, .least = 1, .most = 1000000},
    {"flush_seconds", .number = &settings.flush_seconds, .least = 1, .most = 3600},
    {"stall_after_ms", .number = &settings.stall_after_ms, .least = 10, .most = 1000000},
    {"staff_level", .number = &settings.staff_level, .least = 1, .most = 1000000},
    {"idle_after_seconds", .number = &settings.idle_after_seconds, .least = 0, .most = 1000000},
    {"boss_respawn_minutes", .number = &settings.boss_respawn_minutes, .least = 0, .most = 1000000},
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
        if (text[strspn(text, " \t")] == '\0' && (key->is_required || text[0] != '\0')) {
            snprintf(problem, problem_size, "must not be blank");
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

static bool read_file(const char *path, char *error, size_t error_size) {
    settings = DEFAULTS;
    memset(file_text, 0, sizeof file_text);
    FILE *file = fopen(path, "rb");
    if (file == NULL && errno == ENOENT) {
        return true;
    }
    size_t size = file == NULL ? 0 : fread(file_text, 1, sizeof file_text, file);
    const char *problem = file == NULL || ferror(file) ? strerror(errno)
                          : size > MAX_FILE_BYTES      ? "it is over 64 KiB"
                          : strlen(file_text) != size  ? "it is not UTF-8. Save it in that encoding"
                                                       : NULL;
    if (file != NULL) {
        fclose(file);
    }
    if (problem != NULL) {
        snprintf(error, error_size, "%s: %s", path, problem);
        return false;
    }
    // Windows editors write a byte order mark, which libconfig calls a syntax error.
    size_t mark_size = strncmp(file_text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return parse(file_text + mark_size, error, error_size);
}

bool settings_read(char *error, size_t error_size) {
    bool has_last_good =
        access(LAST_GOOD_PATH, F_OK) == 0 && read_file(LAST_GOOD_PATH, error, error_size);
    struct settings last_good = settings;
    if (read_file(PATH, error, error_size)) {
        if (has_last_good && strcmp(last_good.state, settings.state) != 0) {
            strcpy(settings_former_state, last_good.state);
        }
        return true;
    }
    if (has_last_good) {
        snprintf(settings_mistake, sizeof settings_mistake, "%s", error);
        settings = last_good;
    }
    return has_last_good;
}

void settings_remember(void) {
    if (settings_mistake[0] != '\0') {
        return;
    }
    // It may hold the player key.
    int file = open(LAST_GOOD_PATH ".new", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ssize_t size = (ssize_t)strlen(file_text);
    bool is_kept = file >= 0 && write(file, file_text, (size_t)size) == size && fsync(file) == 0 &&
                   rename(LAST_GOOD_PATH ".new", LAST_GOOD_PATH) == 0;
    if (!is_kept) {
        ShowWarning("maplens cannot keep its settings as " LAST_GOOD_PATH ": %s\n",
                    strerror(errno));
    }
    if (file >= 0) {
        close(file);
    }
}
