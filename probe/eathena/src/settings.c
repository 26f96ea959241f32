#include "settings.h"

#include "console.h"
#include "server_libconfig.h"
#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SETTINGS_PATH "conf/import/maplens.conf"
// No setting can move it.
#define LAST_GOOD_FOLDER "save"
#define LAST_GOOD_PATH LAST_GOOD_FOLDER "/maplens-last-good.conf"

enum { MAX_FILE_BYTES = 65536 };

struct settings settings;
char settings_mistake[512];
char settings_former_state[SETTING_TEXT_SIZE];

// Of the file that was read last.
static char file_text[MAX_FILE_BYTES + 1];

// Each has one of `text`, `flag` and `number`.
struct key {
    const char *name;
    char *text;
    // Text that has a default must not be empty.
    const char *default_text;
    bool *flag;
    int *number;
    int default_number, least, most;
};

#define TEXT_KEY(name, default_text) {#name, settings.name, default_text, NULL, NULL, 0, 0, 0}
#define FLAG_KEY(name) {#name, NULL, NULL, &settings.name, NULL, 0, 0, 0}
#define NUMBER_KEY(name, default_number, least, most)                                              \
    {#name, NULL, NULL, NULL, &settings.name, default_number, least, most}

static const struct key KEYS[] = {
    TEXT_KEY(spool, "log/maplens"),
    TEXT_KEY(server, "map-server"),
    TEXT_KEY(world, ""),
    TEXT_KEY(player_key, ""),
    TEXT_KEY(policy, ""),
    TEXT_KEY(state, "save/maplens"),
    FLAG_KEY(follow_policy),
    FLAG_KEY(durable_bosses),
    NUMBER_KEY(max_spool_mib, 2048, 1, 1000000),
    NUMBER_KEY(flush_seconds, 10, 1, 3600),
    NUMBER_KEY(stall_after_ms, 250, 10, 1000000),
    NUMBER_KEY(staff_level, 1, 1, 1000000),
    NUMBER_KEY(idle_after_seconds, 300, 0, 1000000),
    NUMBER_KEY(boss_respawn_minutes, 60, 0, 1000000),
};
enum { KEY_COUNT = sizeof KEYS / sizeof KEYS[0] };

static void set_defaults(void) {
    memset(&settings, 0, sizeof settings);
    for (int i = 0; i < KEY_COUNT; i++) {
        if (KEYS[i].text != NULL) {
            strcpy(KEYS[i].text, KEYS[i].default_text);
        } else if (KEYS[i].number != NULL) {
            *KEYS[i].number = KEYS[i].default_number;
        }
    }
}

static const struct key *find_key(const char *name) {
    for (int i = 0; i < KEY_COUNT; i++) {
        if (strcmp(KEYS[i].name, name) == 0) {
            return &KEYS[i];
        }
    }
    return NULL;
}

static bool apply_setting(const struct config_setting_t *entry, char *problem,
                          size_t problem_size) {
    const struct key *key = find_key(config_setting_name(entry));
    if (key == NULL) {
        snprintf(problem, problem_size, "is not a setting");
        return false;
    }
    if (key->text != NULL) {
        const char *text = LIBCONFIG(setting_get_string)(entry);
        if (text == NULL || strlen(text) >= SETTING_TEXT_SIZE) {
            snprintf(problem, problem_size, "must be text in double quotes, under %d bytes",
                     SETTING_TEXT_SIZE);
            return false;
        }
        bool may_be_empty = key->default_text[0] == '\0';
        if (text[strspn(text, " \t")] == '\0' && (!may_be_empty || text[0] != '\0')) {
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
        *key->flag = LIBCONFIG(setting_get_bool)(entry) != 0;
        return true;
    }
    int number = LIBCONFIG(setting_get_int)(entry);
    if (config_setting_type(entry) != CONFIG_TYPE_INT || number < key->least ||
        number > key->most) {
        snprintf(problem, problem_size, "must be a whole number from %d to %d, without quotes",
                 key->least, key->most);
        return false;
    }
    *key->number = number;
    return true;
}

static bool parse_settings(const char *text, char *error, size_t error_size) {
    struct config_t config;
    LIBCONFIG(init)(&config);
    bool is_valid = LIBCONFIG(read_string)(&config, text) == CONFIG_TRUE;
    if (!is_valid) {
        snprintf(error, error_size, SETTINGS_PATH ", line %d: %s", config_error_line(&config),
                 config_error_text(&config));
    }
    const struct config_setting_t *root = config_root_setting(&config);
    for (int i = 0; is_valid && i < LIBCONFIG(setting_length)(root); i++) {
        const struct config_setting_t *entry = LIBCONFIG(setting_get_elem)(root, i);
        char problem[80];
        is_valid = apply_setting(entry, problem, sizeof problem);
        if (!is_valid) {
            snprintf(error, error_size, SETTINGS_PATH ", line %u: `%s` %s",
                     config_setting_source_line(entry), config_setting_name(entry), problem);
        }
    }
    LIBCONFIG(destroy)(&config);
    if (is_valid && settings.follow_policy && settings.policy[0] == '\0') {
        snprintf(error, error_size,
                 SETTINGS_PATH ": `follow_policy` is true, but `policy` names no file");
        return false;
    }
    return is_valid;
}

static bool read_settings(const char *path, char *error, size_t error_size) {
    set_defaults();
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
    return parse_settings(file_text + mark_size, error, error_size);
}

static bool file_exists(const char *path) {
    FILE *file = fopen(path, "rb");
    return file != NULL && fclose(file) == 0;
}

bool settings_read(char *error, size_t error_size) {
    bool has_last_good =
        file_exists(LAST_GOOD_PATH) && read_settings(LAST_GOOD_PATH, error, error_size);
    struct settings last_good = settings;
    if (read_settings(SETTINGS_PATH, error, error_size)) {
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
    make_folder(LAST_GOOD_FOLDER);
    // It may hold the player key.
    if (!replace_private_file(LAST_GOOD_PATH, LAST_GOOD_PATH ".new", file_text)) {
        console_print(LEVEL_WARNING, "maplens cannot keep its settings as %s: %s", LAST_GOOD_PATH,
                      strerror(errno));
    }
}
