// What the lines that `maplens rathena install` puts into rAthena's source call.
//
// Every hook goes through one table, which only the map server's main thread has, and only while
// maplens runs. So the login and char servers, which share some of the hooked files, link nothing
// more, and a fork's own threads are left alone.

#ifndef MAPLENS_HOOKS_H
#define MAPLENS_HOOKS_H

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

struct block_list;
struct script_state;

namespace maplens {

// Runs a hook's second half when the hooked function or call ends.
class Scope {
  public:
    Scope() {
    }

    // std::function would allocate.
    template <class End> explicit Scope(End end) {
        static_assert(sizeof(End) <= sizeof(state), "the second half captures too much");
        static_assert(std::is_trivially_copyable<End>::value, "it is moved as bytes");
        new (state) End(end);
        finish = [](void *stored) { (*static_cast<End *>(stored))(); };
    }

    Scope(Scope &&other) : finish(other.finish) {
        std::memcpy(state, other.state, sizeof state);
        other.finish = nullptr;
    }

    ~Scope() {
        if (finish != nullptr) {
            finish(state);
        }
    }

  private:
    void (*finish)(void *state) = nullptr;
    alignas(8) unsigned char state[128];
};

struct Timer {
    // Only compared, since its type differs from one release to the next.
    std::uintptr_t function;
    const char *(*name_of)(std::uintptr_t function);
    int number;
    int id;
};

struct Hooks {
    Scope (*waiting)();
    Scope (*timer)(const Timer &timer);
    void (*stopping)();

    Scope (*client_input)(int connection);
    Scope (*char_server_input)(int connection);
    void (*packet)(int number, const char *(*purpose)(std::uint16_t number), int connection);
    Scope (*command)(const char *name);
    void (*packet_in)(int connection, std::size_t bytes);
    void (*packet_out)(int connection, std::size_t bytes);

    Scope (*query)(const char *sql);
    Scope (*query_format)(const char *format, va_list arguments);
    Scope (*prepare)(const void *statement, const char *sql);
    Scope (*execute)(const void *statement);

    Scope (*script)(script_state *state);
    Scope (*reload)();
    void (*file_loaded)(const char *path);
    void (*file_dropped)(const char *path);

    Scope (*placing)(block_list *unit);
    Scope (*warping)(block_list *player);
    void (*removed)(block_list *unit);
    void (*talked)(block_list *player);
    int (*counted_map)(block_list *player);
    void (*npc_used)(int m);
    Scope (*mob_killed)(block_list *victim, block_list *killer);
    void (*mob_revived)(block_list *victim);

    bool (*holds_back)(block_list *newborn);
    Scope (*spawning)(block_list *newborn);
    Scope (*setting_respawn)(block_list *victim);
    bool (*takes_first_player)(int m);
    bool (*takes_last_player)(int m);
    void (*map_added)(int m);
    Scope (*closing_instance)(int m);

    Scope (*mobs_near)(block_list *player);
    Scope (*pet_of)(block_list *player);
    Scope (*healing)(block_list *unit);
    Scope (*skill_on_ground)(block_list *unit);
    Scope (*delayed_damage)(int target_id);
    // Null in the passes that are not watched.
    void (*lazy_turn)(block_list *thinker);
};

inline Hooks *&hooks() {
    static thread_local Hooks *table = nullptr;
    return table;
}

// A unit begins with its block in older trees, and derives from it in newer ones. Functions that
// took a pointer to one are changing to references.
template <class Unit> block_list *unit(Unit *pointer) {
    return (block_list *)pointer;
}

template <class Unit> block_list *unit(Unit &reference) {
    return (block_list *)&reference;
}

// These three are outside the table, and exist in the map server only.
Scope initializing(int argc, char **argv);
void maps_loaded();
int status_command(int connection);

} // namespace maplens

#define MAPLENS_TELL(call) (maplens::hooks() ? maplens::hooks()->call : void())
#define MAPLENS_ASK(call) (maplens::hooks() && maplens::hooks()->call)
#define MAPLENS_DURING(call) (maplens::hooks() ? maplens::hooks()->call : maplens::Scope())
#define MAPLENS_SCOPE(call) maplens::Scope maplens_scope = MAPLENS_DURING(call)

#define MAPLENS_LAZY_TURN(thinker)                                                                 \
    (MAPLENS_ASK(lazy_turn) ? maplens::hooks()->lazy_turn(maplens::unit(thinker)) : void())

#define MAPLENS_TIMER(timers, number)                                                              \
    MAPLENS_DURING(timer(                                                                          \
        {(std::uintptr_t)timers[number].func,                                                      \
         [](std::uintptr_t function) { return search_timer_func_list((TimerFunc)function); },      \
         number, timers[number].id}))

#define MAPLENS_PACKET(packets, packet_number, connection)                                         \
    MAPLENS_TELL(packet(                                                                           \
        packet_number,                                                                             \
        [](std::uint16_t number) -> const char * {                                                 \
            auto handler = packets[number].func;                                                   \
            return handler == clif_parse_WantToConnection ? "log in"                               \
                   : handler == clif_parse_LoadEndAck     ? "enter a map"                          \
                   : handler == clif_parse_WalkToXY       ? "walk"                                 \
                   : handler == clif_parse_ActionRequest  ? "attack or sit"                        \
                   : handler == clif_parse_UseSkillToId   ? "use a skill"                          \
                   : handler == clif_parse_UseSkillToPos  ? "use a skill"                          \
                   : handler == clif_parse_UseItem        ? "use an item"                          \
                   : handler == clif_parse_NpcClicked     ? "click an NPC"                         \
                   : handler == clif_parse_GlobalMessage  ? "chat"                                 \
                                                          : nullptr;                               \
        },                                                                                         \
        connection))

// Only its result tells whether a click was accepted, so the function calls itself once more. The
// map is taken first, since the NPC may warp the player away.
#define MAPLENS_NPC_CLICK(player, same_call)                                                       \
    static thread_local bool maplens_is_inner_call = false;                                        \
    if (maplens::hooks() && !maplens_is_inner_call) {                                              \
        int maplens_counted_map = maplens::hooks()->counted_map(maplens::unit(player));            \
        MAPLENS_TELL(talked(maplens::unit(player)));                                               \
        maplens_is_inner_call = true;                                                              \
        auto maplens_refused = same_call;                                                          \
        if (!maplens_refused) {                                                                    \
            MAPLENS_TELL(npc_used(maplens_counted_map));                                           \
        }                                                                                          \
        return maplens_refused;                                                                    \
    }                                                                                              \
    maplens_is_inner_call = false

#endif
