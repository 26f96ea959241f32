//! The words of the page that a reader who has never run maplens will not know.

use serde::Serialize;

#[derive(Serialize)]
pub struct Term {
    name: &'static str,
    /// A regular expression for its forms in a sentence, as whole words and in either case.
    pattern: &'static str,
    meaning: &'static str,
}

const fn term(name: &'static str, pattern: &'static str, meaning: &'static str) -> Term {
    Term { name, pattern, meaning }
}

/// In alphabetical order.
pub const TERMS: &[Term] = &[
    term(
        "AlwaysLoaded",
        "AlwaysLoaded",
        "The policy of a map that stays in memory with its mobs, however long it is empty.",
    ),
    term(
        "Baseline",
        "baseline",
        "What the advice is measured against: one pair of time-outs for all maps, as most servers have.",
    ),
    term(
        "Boss map",
        "boss maps?|boss timers?",
        "A map with a monster on a long respawn timer. Unloading or moving the map can reset that timer, and bring the boss back early.",
    ),
    term(
        "Catalog",
        "catalog",
        "An imported list of the game’s maps, with their sizes and spawns. Memory that is worked out from it is an estimate.",
    ),
    term(
        "Cold load",
        "cold loads?",
        "A player enters a map that was unloaded, and waits while it loads again.",
    ),
    term(
        "Confidence",
        "confidence",
        "How much evidence a map’s policy rests on: how long the map was observed, and how often players came back to it.",
    ),
    term(
        "Cost",
        "cost",
        "The time that a server spends working on a map: its ticks, and any other work recorded for it. 600 ms a minute is 1% of one processor core.",
    ),
    term(
        "Eviction",
        "evict(?:s|ed|ing|ion)?",
        "Removing the mobs (monsters) of an empty map. The map stays loaded, and they respawn when a player enters.",
    ),
    term(
        "Expected cost",
        "over expected",
        "What a map’s players would explain: the cost of an ordinary map with as many, or in a comparison, the map’s own earlier cost.",
    ),
    term(
        "Forecast",
        "forecast",
        "Keeps an empty map loaded, or loads it ahead, while there are players on the maps that its visitors usually come from.",
    ),
    term(
        "Gateway",
        "gateways?",
        "A process that does some work for maps that live on another server.",
    ),
    term("Headroom", "headroom", "The target load less the peak load."),
    term(
        "Hindsight",
        "hindsight",
        "The result for someone who knew exactly when each player would come. No real policy can reach it; it shows the limit.",
    ),
    term(
        "Host",
        "hosts?",
        "The game server’s software. Advice uses only what it can do: some hosts can evict mobs, but not unload a map.",
    ),
    term(
        "Keeper",
        "keeper",
        "A maplens library that a server can link, to follow the advice by itself.",
    ),
    term(
        "KeepWarm",
        "KeepWarm",
        "The policy of a map that players tend to return to: once empty, it is kept for longer than the baseline would keep it.",
    ),
    term(
        "Lazy",
        "Lazy",
        "The policy of a map that players seldom return to: once empty, it is evicted or unloaded as soon as the baseline would, or sooner.",
    ),
    term(
        "Load",
        "peak load|load(?= of)|server load",
        "The share of its time that a server is busy, over a quarter hour. Near 100% the game lags. The target leaves room for ticks above the mean.",
    ),
    term(
        "Loop",
        "loops?",
        "A thread or partition of a server that ticks its own maps. A server’s load is that of its busiest loop.",
    ),
    term(
        "Observed",
        "observed",
        "Time in which a server was reporting. The rest is unknown, and is never counted as empty.",
    ),
    term(
        "Overrun",
        "overruns?",
        "A tick that took longer than the tick budget. Players feel these as lag.",
    ),
    term(
        "p50, p99",
        "p50|p99",
        "Half of all ticks were quicker than p50, and 99 in 100 were quicker than p99. Both are estimates, good to about 2%.",
    ),
    term("Phase", "phases?", "A named part of a map’s cost, such as AI or scripts."),
    term("Pin", "pin(?:s|ned)?", "A policy that the operator has fixed for a map in the settings."),
    term(
        "Player time",
        "player time|player-minute",
        "Time on a map, summed over its players: ten players for an hour make 10 h.",
    ),
    term(
        "Policy",
        "polic(?:y|ies)",
        "How long a map may stand empty before its mobs are evicted, and before it is unloaded. These two lengths are its time-outs.",
    ),
    term(
        "Respawn",
        "respawns",
        "A player enters a map whose mobs were evicted, and the server spends time putting them back.",
    ),
    term(
        "Split candidate",
        "candidates?",
        "One of the maps with the highest load: the first to consider for a server of its own.",
    ),
    term(
        "Tick",
        "ticks?",
        "One step of the game’s simulation. The tick budget is the time that a server has for each.",
    ),
    term(
        "Unloading",
        "unloading|unload",
        "Taking an empty map out of memory, until a player next enters it.",
    ),
    term(
        "Visit",
        "visits",
        "One stay of one player on one map. A map is unvisited if it was observed and had none, and newly unvisited if it had some in the week before the last, and none since.",
    ),
    term(
        "boss_maps",
        "boss_maps",
        "A setting: the maps to treat as boss maps, besides those that maplens finds.",
    ),
    term(
        "boss_timers_survive",
        "boss_timers_survive|durable_boss_timers",
        "A setting (also durable_boss_timers): says that the server keeps its bosses’ respawn timers when a map is evicted, unloaded or moved.",
    ),
    term(
        "min_evidence",
        "min_evidence",
        "A setting: how long a map must have been observed before maplens advises on it.",
    ),
    term(
        "min_saving",
        "min_saving(?:_bytes)?",
        "Settings: the smallest saving for which a change is advised, as a share, and (min_saving_bytes) as an amount of memory.",
    ),
];
