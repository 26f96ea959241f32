// rAthena has no tick for each map, so these hooks time the timers and callbacks in which it works
// for one. Each finds the map first, since the call may move or free what it was given.

enum class Timing {
    // Only named, in case of a stall.
    None,
    // For the map of the unit whose id the timer has.
    EveryCall,
    Sampled,
    LazyPass,
    // A pass over all mobs too, if the server is set so.
    HardPass,
    Eviction,
};

struct TimerKind {
    uintptr_t function;
    Timing timing;
    enum phase phase;
    maplens_activity activity;
    struct sampler sampler;
};

static const struct {
    const char *name;
    Timing timing;
    enum phase phase;
} KNOWN_TIMERS[] = {
    {"unit_walktoxy_timer", Timing::Sampled, PHASE_MOVEMENT},
    {"status_change_timer", Timing::Sampled, PHASE_STATUS},
    {"unit_attack_timer", Timing::EveryCall, PHASE_COMBAT},
    {"skill_castend_id", Timing::EveryCall, PHASE_SKILLS},
    {"skill_castend_pos", Timing::EveryCall, PHASE_SKILLS},
    {"skill_timerskill", Timing::EveryCall, PHASE_SKILLS},
    {"mob_delayspawn", Timing::EveryCall, PHASE_SPAWNS},
    {"mob_ai_lazy", Timing::LazyPass, PHASE_LAZY_AI},
    {"mob_ai_hard", Timing::HardPass, PHASE_LAZY_AI},
    {"map_removemobs_timer", Timing::Eviction, PHASE_SPAWNS},
};

static TimerKind describe_timer(const Timer &timer) {
    std::string name = timer.name_of(timer.function);
    maplens_activity activity = maplens_activity_named(probe, ("timer " + name).c_str());
    TimerKind kind = {timer.function, Timing::None, PHASE_AI, activity, SAMPLER(SAMPLE_ONE_IN)};
    for (const auto &known : KNOWN_TIMERS) {
        if (name == known.name) {
            kind.timing = known.timing;
            kind.phase = known.phase;
        }
    }
    return kind;
}

// A plain table, since a timer finds the caches cold, and std::unordered_map misses three times.
// rAthena has about a hundred timer functions. Any that find no room go unnamed.
static TimerKind &kind_of(const Timer &timer) {
    const size_t slots = 251;
    static TimerKind kinds[slots];
    static TimerKind unnamed;
    for (size_t step = 0; step < slots; step++) {
        TimerKind &kind = kinds[(timer.function + step) % slots];
        if (kind.function == 0) {
            kind = describe_timer(timer);
        }
        if (kind.function == timer.function) {
            return kind;
        }
    }
    return unnamed;
}

static Scope timed(maplens_activity activity, int m, enum phase phase) {
    struct handler handler = handler_begin(activity, m, phase);
    return Scope([handler] { handler_end(handler); });
}

// `find_map` is called only for the calls that are timed.
template <class FindMap>
static Scope sampled(struct sampler *sampler, enum phase phase, FindMap find_map) {
    if (!sample_begin(sampler)) {
        return Scope([] { sample_end(); });
    }
    struct span span = span_begin();
    int m = find_map();
    return Scope([sampler, span, m, phase] {
        sample_charge(sampler, span, m, phase);
        sample_end();
    });
}

static Scope lazy_pass() {
    hooks()->lazy_turn = lazy_pass_begin() ? on_lazy_turn : nullptr;
    return Scope([] {
        hooks()->lazy_turn = nullptr;
        lazy_pass_end();
    });
}

static Scope eviction_timer(const Timer &timer, const TimerKind &kind) {
    int m = timer.id;
    bool evicts = maps_is_normal(m) && map_getmapdata(m)->mob_delete_timer == timer.number &&
                  server_map_is_empty(m);
    struct handler handler = handler_begin(kind.activity, m, kind.phase);
    return Scope([handler, evicts] {
        handler_end(handler);
        if (evicts) {
            eviction_timer_fired(handler.m);
        }
    });
}

// The name stays until the next timer's, or the wait.
static Scope on_timer(const Timer &timer) {
    const int every_mob_thinks_hard = 0x20;
    TimerKind &kind = kind_of(timer);
    struct doing doing = {};
    doing.activity = kind.activity;
    main_loop_handles(doing);
    switch (kind.timing) {
    case Timing::EveryCall:
        return timed(kind.activity, map_of(map_id2bl(timer.id)), kind.phase);
    case Timing::Sampled:
        return sampled(&kind.sampler, kind.phase, [&] { return map_of(map_id2bl(timer.id)); });
    case Timing::HardPass:
        return battle_config.mob_ai & every_mob_thinks_hard ? lazy_pass() : Scope();
    case Timing::LazyPass:
        return lazy_pass();
    case Timing::Eviction:
        return eviction_timer(timer, kind);
    default:
        return Scope();
    }
}

// One player in a horde can take most of a round, and the samples may miss that one. So each is
// named, until the next is.
static Scope on_mobs_near(block_list *player) {
    static struct sampler sampler = SAMPLER(SAMPLE_ONE_IN);
    main_loop_handles(cost_doing(UNNAMED, map_of(player), PHASE_AI));
    return sampled(&sampler, PHASE_AI, [=] { return map_of(player); });
}

static Scope on_pet_of(block_list *player) {
    static struct sampler sampler = SAMPLER(SAMPLE_ONE_IN);
    return sampled(&sampler, PHASE_AI, [=] { return map_of(player); });
}

static Scope on_healing(block_list *block) {
    static struct sampler sampler = SAMPLER(SAMPLE_ONE_IN);
    return sampled(&sampler, PHASE_STATUS, [=] { return map_of(block); });
}

static Scope on_skill_on_ground(block_list *block) {
    static struct sampler sampler = SAMPLER(SAMPLE_ONE_IN);
    return sampled(&sampler, PHASE_SKILLS, [=] { return map_of(block); });
}

static Scope on_delayed_damage(int target_id) {
    return timed(UNNAMED, map_of(map_id2bl(target_id)), PHASE_COMBAT);
}

static void add_timer_hooks(Hooks &table) {
    table.timer = on_timer;
    table.mobs_near = on_mobs_near;
    table.pet_of = on_pet_of;
    table.healing = on_healing;
    table.skill_on_ground = on_skill_on_ground;
    table.delayed_damage = on_delayed_damage;
}
