// Follows the main loop: its rounds, and the packets and commands that it handles.

#include "activities.h"
#include "cost.h"
#include "hercules_api.h"
#include "hooks.h"
#include "recording.h"

#include <stdio.h>
#include <string.h>

ORIGINAL(clif, parse);
ORIGINAL(clif, parse_cmd_normal);
ORIGINAL(clif, parse_cmd_optional);
ORIGINAL(clif, parse_cmd_decrypt);
ORIGINAL(chrif, parse);
ORIGINAL(atcommand, exec);
ORIGINAL(timer, perform);

static const char *purpose_of(uint16_t number) {
    const struct {
        pFunc handler;
        const char *purpose;
    } known[] = {
        {clif->pWantToConnection, "log in"},
        {clif->pLoadEndAck, "enter a map"},
        {clif->pWalkToXY, "walk"},
        {clif->pActionRequest, "attack or sit"},
        {clif->pUseSkillToId, "use a skill"},
        {clif->pUseSkillToPos, "use a skill"},
        {clif->pUseItem, "use an item"},
        {clif->pEquipItem, "equip"},
        {clif->pNpcClicked, "click an NPC"},
        {clif->pGlobalMessage, "chat"},
        {clif->pNpcBuyListSend, "buy"},
        {clif->pSearchStoreInfo, "search shops"},
    };
    for (int i = 0; i < ARRAYLENGTH(known); i++) {
        if (known[i].handler == clif->packet(number)->func) {
            return known[i].purpose;
        }
    }
    return NULL;
}

static maplens_activity name_if_handled(unsigned short number) {
    const struct s_packet_db *packet = number <= MAX_PACKET_DB ? clif->packet(number) : NULL;
    bool is_handled = packet != NULL && packet->func != NULL;
    return is_handled ? name_of_packet(number, purpose_of) : (maplens_activity){0};
}

// Hercules asks one of these for each packet's number, just before it handles the packet.
#define NAMES_PACKETS(function)                                                                    \
    static unsigned short on_##function(int fd, struct map_session_data *sd) {                     \
        unsigned short number = original_clif_##function(fd, sd);                                  \
        int m = sd == NULL ? NO_MAP : sd->bl.m;                                                    \
        main_loop_handles(cost_doing(name_if_handled(number), m, PHASE_PACKETS));                  \
        return number;                                                                             \
    }

NAMES_PACKETS(parse_cmd_normal)
NAMES_PACKETS(parse_cmd_optional)
NAMES_PACKETS(parse_cmd_decrypt)

// Hercules has no hook where its wait ends, but it then parses every session. Only a closed one is
// also parsed just before the wait, so that gets a round of its own.
static int parse_in_a_round(int fd, int (*parse)(int fd)) {
    bool may_wait_next = sockt->session[fd]->flag.eof && !main_loop_is_awake();
    main_loop_wakes();
    int result = parse(fd);
    if (may_wait_next) {
        main_loop_waits();
    }
    return result;
}

// Called for every client in every round, mostly with nothing to read.
static int parse_client(int fd) {
    if (RFIFOREST(fd) == 0) {
        return original_clif_parse(fd);
    }
    const struct map_session_data *sd = sockt->session[fd]->session_data;
    int m = sd == NULL ? NO_MAP : sd->bl.m;
    struct span span = cost_begin();
    int result = original_clif_parse(fd);
    cost_end(span, m, PHASE_PACKETS);
    main_loop_handles((struct doing){0});
    return result;
}

static int parse_char_server(int fd) {
    if (RFIFOREST(fd) == 0) {
        return original_chrif_parse(fd);
    }
    struct doing before =
        main_loop_handles((struct doing){.activity = name_of_char_server_input()});
    int result = original_chrif_parse(fd);
    main_loop_handles(before);
    return result;
}

static int on_client_input(int fd) {
    return parse_in_a_round(fd, parse_client);
}

static int on_char_server_input(int fd) {
    return parse_in_a_round(fd, parse_char_server);
}

// The server's own name for the command in a line, or null. All chat comes this way, and nothing
// that a player typed may be kept.
static const char *command_in(const char *text) {
    // Some clients start each line with a code page, such as "|00".
    if (text[0] == '|' && strlen(text) > 3) {
        text += 3;
    }
    char word[ATCOMMAND_LENGTH + 1];
    bool has_symbol = text[0] == atcommand->at_symbol || text[0] == atcommand->char_symbol;
    size_t length = has_symbol ? strcspn(text + 1, " \t") : 0;
    if (length == 0 || length >= sizeof word) {
        return NULL;
    }
    snprintf(word, sizeof word, "%.*s", (int)length, text + 1);
    const struct atcmd_binding_data *bound = atcommand->get_bind_byname(word);
    if (bound != NULL) {
        return bound->command;
    }
    const struct AtCommandInfo *built_in = atcommand->get_info_byname(atcommand->check_alias(word));
    return built_in == NULL ? NULL : built_in->command;
}

static bool on_command(const int fd, struct map_session_data *sd, const char *text, bool is_typed) {
    const char *command = text == NULL ? NULL : command_in(text);
    if (command == NULL) {
        return original_atcommand_exec(fd, sd, text, is_typed);
    }
    struct named_work work = command_begin(command);
    bool was_a_command = original_atcommand_exec(fd, sd, text, is_typed);
    named_work_end(work);
    return was_a_command;
}

// The timers are the last that Hercules runs before it waits for its sockets.
static int on_timers(int64 tick) {
    main_loop_wakes();
    int wait_ms = original_timer_perform(tick);
    main_loop_waits();
    return wait_ms;
}

void requests_install(void) {
    WRAP(timer, perform, on_timers);
    WRAP(clif, parse, on_client_input);
    WRAP(chrif, parse, on_char_server_input);
    WRAP(atcommand, exec, on_command);
    WRAP(clif, parse_cmd_normal, on_parse_cmd_normal);
    WRAP(clif, parse_cmd_optional, on_parse_cmd_optional);
    WRAP(clif, parse_cmd_decrypt, on_parse_cmd_decrypt);
    // It chooses one of those three by the server's settings, and has done so already.
    clif->bc_ready();
}
