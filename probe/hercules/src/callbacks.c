// Hercules has no tick for each map, so these wrappers time the callbacks in which it works for
// one. Each finds the map before the call, which may move or free what it was given.

#include "cost.h"
#include "hercules_api.h"
#include "hooks.h"

static const maplens_activity UNNAMED;

static int map_of(const struct block_list *bl) {
    return bl == NULL ? NO_MAP : bl->m;
}

static int map_of_id(int id) {
    return map_of(map->id2bl(id));
}

// Defines on_TABLE_FUNCTION, for a callback that is rare, or whose cost varies widely.
#define TIMED(table, function, phase, map_id, parameters, arguments)                               \
    ORIGINAL(table, function);                                                                     \
    static int on_##table##_##function parameters {                                                \
        struct handler handler = handler_begin(UNNAMED, map_id, phase);                            \
        int result = original_##table##_##function arguments;                                      \
        handler_end(handler);                                                                      \
        return result;                                                                             \
    }

// The same for one that is frequent and short. `map_id` is evaluated only for the timed calls.
#define SAMPLED(table, function, phase, map_id, parameters, arguments)                             \
    ORIGINAL(table, function);                                                                     \
    static int on_##table##_##function parameters {                                                \
        static struct sampler sampler = SAMPLER(SAMPLE_ONE_IN);                                    \
        int result;                                                                                \
        if (sample_begin(&sampler)) {                                                              \
            struct span span = span_begin();                                                       \
            int m = (map_id);                                                                      \
            result = original_##table##_##function arguments;                                      \
            sample_charge(&sampler, span, m, phase);                                               \
        } else {                                                                                   \
            result = original_##table##_##function arguments;                                      \
        }                                                                                          \
        sample_end();                                                                              \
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
      data == 0 ? NO_MAP : map_of_id(((struct delay_damage *)data)->target_id))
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
    struct doing before = main_loop_handles(cost_doing(UNNAMED, sd->bl.m, PHASE_AI));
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
