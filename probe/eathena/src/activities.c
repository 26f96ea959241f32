#include "activities.h"

#include "recording.h"

#include <stdio.h>

struct named_work npc_script_begin(const char *npc_name, const char *label, const char *path,
                                   int m) {
    char name[256];
    snprintf(name, sizeof name, "%s%s%s in %s", npc_name,
             label == NULL ? "" : "::", label == NULL ? "" : label,
             path == NULL ? "no file" : path);
    return named_work_begin(maplens_activity_named(probe, name), m, PHASE_SCRIPTS);
}

struct named_work item_script_begin(int m) {
    static maplens_activity name;
    if (name.id == 0) {
        name = maplens_activity_named(probe, "an item's script");
    }
    return named_work_begin(name, m, PHASE_SCRIPTS);
}

// A command, such as @reloadmobdb, is not the fault of the map where it was given.
struct named_work command_begin(const char *command) {
    char name[64];
    snprintf(name, sizeof name, "@%s", command);
    struct doing doing = {};
    doing.activity = maplens_activity_named(probe, name);
    struct span span = cost_begin();
    struct named_work work = {span, job_begin(doing), NO_MAP, PHASE_PACKETS};
    return work;
}

maplens_activity name_of_packet(uint16_t number, const char *(*purpose)(uint16_t number)) {
    static maplens_activity names[UINT16_MAX + 1];
    if (names[number].id == 0) {
        char name[64];
        const char *word = purpose(number);
        if (word == NULL) {
            snprintf(name, sizeof name, "packet 0x%04x", number);
        } else {
            snprintf(name, sizeof name, "packet 0x%04x (%s)", number, word);
        }
        names[number] = maplens_activity_named(probe, name);
    }
    return names[number];
}

maplens_activity name_of_char_server_input(void) {
    static maplens_activity name;
    if (name.id == 0) {
        name = maplens_activity_named(probe, "packets from the char server");
    }
    return name;
}

maplens_activity name_of_query_format(const char *format, va_list arguments) {
    // A name needs only the start.
    char sql[1024];
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(sql, sizeof sql, format, copy);
    va_end(copy);
    return maplens_activity_of_query(probe, sql);
}

struct prepared_statement {
    const void *statement;
    maplens_activity name;
};

enum { REMEMBERED_STATEMENTS = 16 };
static struct prepared_statement prepared[REMEMBERED_STATEMENTS];
static int next_prepared;

struct job statement_prepare_begin(const void *statement, maplens_activity name) {
    prepared[next_prepared].statement = statement;
    prepared[next_prepared].name = name;
    next_prepared = (next_prepared + 1) % REMEMBERED_STATEMENTS;
    return query_begin(name);
}

// From the latest back, since a statement may be prepared again, or have a freed one's address.
struct job statement_execute_begin(const void *statement) {
    for (int age = 1; age <= REMEMBERED_STATEMENTS; age++) {
        int place = (next_prepared + REMEMBERED_STATEMENTS - age) % REMEMBERED_STATEMENTS;
        if (prepared[place].statement == statement) {
            return query_begin(prepared[place].name);
        }
    }
    return query_begin(maplens_activity_named(probe, "a prepared query"));
}
