// What this folder asks of a server. Hercules' plugin and the rAthena hooks each define all of it.
//
// The folder is compiled as C for the one and as C++ for the other, where all its files become one.
// So it keeps to what both languages have, and no two files have a static name in common.

#ifndef MAPLENS_SERVER_H
#define MAPLENS_SERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Maps are known by the server's own numbers.
enum { NO_MAP = -1 };

// The name of its preset in maplens.
const char *server_preset(void);
// The revision of its source, as far as it knows.
const char *server_revision(void);
uint32_t server_crc32(const void *bytes, size_t size);

enum level { LEVEL_STATUS, LEVEL_WARNING, LEVEL_ERROR };

void server_print(enum level level, const char *line);
// Writes into the chat window of a connection.
void server_tell(int connection, const char *line);

// With the instances, and the slots that closed ones leave.
int server_map_count(void);
const char *server_map_name(int m);
bool server_map_is_empty(int m);
uint64_t server_npc_count(int m);

// What a map holds besides its mobs and NPCs, and what one of each does.
uint64_t server_terrain_bytes(int m, bool has_mobs);
uint64_t server_mob_bytes(void);
uint64_t server_npc_bytes(void);

// A line of a script file that places mobs.
struct spawn_line {
    int m;
    int mob_class;
    uint32_t count;
    uint64_t shortest_respawn_ms, longest_respawn_ms;
    // The line says so itself, as `boss_monster` does.
    bool declares_boss;
    bool is_boss_class;
    bool is_mvp;
    bool survives_eviction;
};

// The lines whose mobs come and go with a map's players are in numbered slots, some of them empty.
int server_spawn_slots(void);
bool server_spawn_line(int m, int slot, struct spawn_line *line);

// On a map or waiting to respawn.
bool server_mob_exists(int id);

// The settings dynamic_mobs and mob_remove_delay.
bool server_evicts_mobs(void);
int64_t server_eviction_delay_ms(void);

// The server's own ways, without the hooks.
void server_remove_mobs(int m);
void server_spawn_mobs(int m);

struct player;

size_t server_player_count(void);
void server_each_player(void (*visit)(const struct player *player, void *context), void *context);

#endif
