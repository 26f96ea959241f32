// Each wrapper finds the map before the call, which may move or free what it was given.

#include "callbacks.h"

#include "cost.h"
#include "hercules_api.h"

enum { SAMPLE_ONE_IN = 32 };

static int map_of(const struct block_list *bl) {
    return bl == NULL ? MAPID_NONE : bl->m;
}

static int map_of_id(int id) {
    return map_of(map->id2bl(id));
}

// Defines on_TABLE_FUNCTION, for a callback that is rare, or whose cost varies widely.
#define TIMED(table, function, phase, map_id, parameters, arguments)                               \
    ORIGINAL(table, function);                                                                     \
    static int on_##table##_##function parameters {                                                \
        int m = (map_id);                                                                          \
        struct span span = cost_begin();                                                           \
        int result = original_##table##_##function arguments;                                      \
        cost_end(span, m, phase);                                                                  \
        return result;                                                                             \
    }

// The same for one that is frequent and short. `map_id` is evaluated only for the timed calls.
#define SAMPLED(table, function, phase, map_id, parameters, arguments)                             \
    ORIGINAL(table, function);                                                                     \
    static int on_##table##_##function parameters {                                                \
        static struct sampler sampler = {.one_in = SAMPLE_ONE_IN};                                 \
        int result;                                                                                \
        if (cost_depth++ == 0 && sampler_is_due(&sampler)) {                                       \
            struct span span = span_begin();                                                       \
            int m = (map_id);                                                                      \
            result = original_##table##_##function arguments;                                      \
            cost_charge(m, phase, sampler_estimate(&sampler, span_end(span)));                     \
        } else {                                                                                   \
            result = original_##table##_##function arguments;                                      \
        }                                                                                          \
        cost_depth--;                                                                              \
        return result;                                                                             \
    }

#define TIMER(how, table, function, phase, map_id)                                                 \
    how(table, function, phase, map_id, (int tid, int64 tick, int id, intptr_t data),              \
        (tid, tick, id, data))

#define AI_NEAR_PLAYER(table)                                                                      \
    SAMPLED(table, ai_sub_foreachclient, PHASE_AI, sd->bl.m,                                       \
            (struct map_session_data * sd, va_list rest), (sd, rest))

AI_NEAR_PLAYER(mob)
AI_NEAR_PLAYER(pet)
AI_NEAR_PLAYER(elemental)
TIMER(SAMPLED, unit, walk_toxy_timer, PHASE_MOVEMENT, map_of_id(id))
TIMER(SAMPLED, status, change_timer, PHASE_STATUS, map_of_id(id))
TIMER(TIMED, unit, attack_timer, PHASE_COMBAT, map_of_id(id))
TIMER(TIMED, battle, delay_damage_sub, PHASE_COMBAT,
      data == 0 ? MAPID_NONE : map_of_id(((struct delay_damage *)data)->target_id))
TIMER(TIMED, skill, castend_id, PHASE_SKILLS, map_of_id(id))
TIMER(TIMED, skill, castend_pos, PHASE_SKILLS, map_of_id(id))
TIMER(TIMED, skill, timerskill, PHASE_SKILLS, map_of_id(id))
TIMER(TIMED, mob, delayspawn, PHASE_SPAWNS, map_of_id(id))
SAMPLED(status, natural_heal, PHASE_STATUS, map_of(bl), (struct block_list * bl, va_list rest),
        (bl, rest))
SAMPLED(skill, unit_timer_sub, PHASE_SKILLS, map_of(DB->data2ptr(data)),
        (union DBKey key, struct DBData *data, va_list rest), (key, data, rest))

ORIGINAL(script, run_main);
ORIGINAL(clif, parse);
ORIGINAL(atcommand, exec);

// A script belongs to its NPC's map or, for an item or a floating NPC, to its player's.
static int map_of_script(const struct script_state *state) {
    int m = map_of_id(state->oid);
    return m != MAPID_NONE ? m : map_of_id(state->rid);
}

static void on_script(struct script_state *state) {
    int m = state == NULL ? MAPID_NONE : map_of_script(state);
    struct span span = cost_begin();
    original_script_run_main(state);
    cost_end(span, m, PHASE_SCRIPTS);
}

// Called for every client in every round, mostly with nothing to read.
static int on_client_input(int fd) {
    const struct map_session_data *sd = sockt->session[fd]->session_data;
    if (RFIFOREST(fd) == 0 || sd == NULL) {
        return original_clif_parse(fd);
    }
    int m = sd->bl.m;
    struct span span = cost_begin();
    int result = original_clif_parse(fd);
    cost_end(span, m, PHASE_PACKETS);
    return result;
}

// A typed command, such as @reloadmobdb, is not the fault of the map where it was typed.
static bool on_command(const int fd, struct map_session_data *sd, const char *text, bool is_typed) {
    if (!is_typed) {
        return original_atcommand_exec(fd, sd, text, is_typed);
    }
    struct span span = cost_begin();
    bool was_a_command = original_atcommand_exec(fd, sd, text, is_typed);
    cost_end(span, MAPID_NONE, PHASE_PACKETS);
    return was_a_command;
}

#define INSTALL(table, function) WRAP(table, function, on_##table##_##function)

void callbacks_install(void) {
    INSTALL(mob, ai_sub_foreachclient);
    INSTALL(pet, ai_sub_foreachclient);
    INSTALL(elemental, ai_sub_foreachclient);
    INSTALL(unit, walk_toxy_timer);
    INSTALL(status, change_timer);
    INSTALL(unit, attack_timer);
    INSTALL(battle, delay_damage_sub);
    INSTALL(skill, castend_id);
    INSTALL(skill, castend_pos);
    INSTALL(skill, timerskill);
    INSTALL(mob, delayspawn);
    INSTALL(status, natural_heal);
    INSTALL(skill, unit_timer_sub);
    WRAP(script, run_main, on_script);
    WRAP(clif, parse, on_client_input);
    WRAP(atcommand, exec, on_command);
}
