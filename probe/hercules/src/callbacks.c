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

// So that a stall in a callback names its map, even if the callback never returns.
static struct doing work_for(int m, enum phase phase) {
    return main_loop_handles(cost_doing((maplens_activity){0}, m, phase));
}

// Defines on_TABLE_FUNCTION, for a callback that is rare, or whose cost varies widely.
#define TIMED(table, function, phase, map_id, parameters, arguments)                               \
    ORIGINAL(table, function);                                                                     \
    static int on_##table##_##function parameters {                                                \
        int m = (map_id);                                                                          \
        struct span span = cost_begin();                                                           \
        struct doing before = work_for(m, phase);                                                  \
        int result = original_##table##_##function arguments;                                      \
        main_loop_handles(before);                                                                 \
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

// One player in a horde can take most of a round, and the samples may miss that one.
static int on_mobs_near_player(struct map_session_data *sd, va_list rest) {
    struct doing before = work_for(sd->bl.m, PHASE_AI);
    int result = on_mob_ai_sub_foreachclient(sd, rest);
    main_loop_handles(before);
    return result;
}

#define INSTALL(table, function) WRAP(table, function, on_##table##_##function)

void callbacks_install(void) {
    WRAP(mob, ai_sub_foreachclient, on_mobs_near_player);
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
}
