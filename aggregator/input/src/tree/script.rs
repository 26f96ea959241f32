//! Finds the spawns and NPCs that a script file defines.
//!
//! A definition is a line of four fields between tabs: place, kind, name and details.

use super::scanner::Scanner;
use crate::error::quoted;
use crate::table::key_of;

/// A monster that takes this long to come back is one that players keep a timer for.
const BOSS_DELAY_MS: u64 = 3_600_000;

/// These also come back slowly, but are scenery that drops herbs.
const PLANT_IDS: std::ops::RangeInclusive<u32> = 1078..=1085;
const PLANT_NAMES: [&str; 8] = [
    "redplant",
    "blueplant",
    "greenplant",
    "yellowplant",
    "whiteplant",
    "shiningplant",
    "blackmushroom",
    "redmushroom",
];

pub struct Definition<'a> {
    /// `-` or `function` for what stands on no map.
    pub map: &'a str,
    pub thing: Thing<'a>,
}

pub enum Thing<'a> {
    Spawn {
        mobs: u32,
        is_boss: bool,
    },
    Npc,
    /// With the name by which a duplicate refers to it.
    Warp(&'a str),
    /// With the name of its original.
    Duplicate(&'a str),
}

/// Shows `visit` each definition, or why the server would refuse it, with its line.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(u64, Result<Definition<'a>, String>)) {
    let mut scanner = Scanner::new(text);
    while scanner.skip_blanks().is_some() {
        let (number, line) = (scanner.line(), scanner.peek_line());
        let mut fields = line.splitn(4, '\t');
        let [place, kind, name, details] = [(); 4].map(|()| fields.next().unwrap_or_default());
        // rAthena allows a state after the kind, as in `script(CLOAKED)`.
        let (kind, argument) = kind.trim().split_once('(').unwrap_or((kind.trim(), ""));
        let kind = kind.to_ascii_lowercase();

        // A script's code may hold lines that look like definitions.
        let search_from = if details.is_empty() { 0 } else { line.len() - details.len() };
        let code = line[search_from..].split("//").next().and_then(|code| code.find('{'));
        let has_code = matches!(kind.as_str(), "script" | "trader") || details.is_empty();
        if let Some(start) = code.filter(|_| has_code) {
            scanner.skip(search_from + start);
            if !scanner.skip_block() {
                return visit(
                    number,
                    Err("a { here is not closed, so the rest was not read".into()),
                );
            }
        } else {
            scanner.take_line();
        }

        let thing = match kind.as_str() {
            "mapflag" => continue,
            _ if details.trim().is_empty() => Err("it is not four fields between tabs"),
            "monster" | "boss_monster" | "miniboss_monster" => {
                spawn_of(kind != "monster", name, details)
                    .ok_or("its last field is not id,count[,delay]")
            }
            "script" | "trader" | "shop" | "cashshop" | "itemshop" | "pointshop" | "marketshop" => {
                Ok(Thing::Npc)
            }
            "warp" | "warp2" => Ok(Thing::Warp(name.rsplit("::").next().unwrap_or(name))),
            "duplicate" => Ok(Thing::Duplicate(argument.strip_suffix(')').unwrap_or(argument))),
            _ => Err("its second field is no kind of spawn or NPC"),
        };
        let map = place.split(',').next().unwrap_or_default();
        let definition = thing.map(|thing| Definition { map, thing });
        visit(number, definition.map_err(|why| format!("{}: {why}", quoted(line.trim_end()))));
    }
}

/// `details` is `id,count[,delay ms[,...]]`, where the id may be a name.
fn spawn_of(is_declared_boss: bool, name: &str, details: &str) -> Option<Thing<'static>> {
    let mut parts = details.split(['\t', '/']).next()?.split(',').map(str::trim);
    let (id, mobs) = (parts.next()?, parts.next()?.parse().ok()?);
    let delay_ms: u64 = match parts.next().filter(|delay| !delay.is_empty()) {
        Some(delay) => delay.parse().ok()?,
        None => 0,
    };
    let is_plant = || {
        let names = [id, name.split(',').next().unwrap_or(name)].map(key_of);
        id.parse().is_ok_and(|id| PLANT_IDS.contains(&id))
            || names.iter().any(|name| PLANT_NAMES.contains(&name.as_str()))
    };
    let is_boss = is_declared_boss || (delay_ms >= BOSS_DELAY_MS && !is_plant());
    Some(Thing::Spawn { mobs, is_boss })
}
