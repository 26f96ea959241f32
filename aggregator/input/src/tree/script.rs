//! Finds the spawns, NPCs and map flags that a script file defines.
//!
//! A definition is a line of four fields between tabs: place, kind, name and details.

use super::scanner::Scanner;
use crate::error::quoted;

pub struct Definition<'a> {
    /// `-` or `function` for what stands on no map.
    pub map: &'a str,
    pub thing: Thing<'a>,
}

pub struct Spawn<'a> {
    /// A number or a name.
    pub id: &'a str,
    /// As players see it.
    pub name: &'a str,
    pub count: u32,
    pub delay_ms: u64,
    pub is_declared_boss: bool,
}

pub enum Thing<'a> {
    Spawn(Spawn<'a>),
    /// With its braces; empty for a shop.
    Npc {
        code: &'a str,
    },
    /// `None` for any flag but `nosave`.
    Flag {
        is_nosave: Option<bool>,
    },
    /// With the name by which a duplicate refers to it.
    Warp(&'a str),
    /// With the name of its original.
    Duplicate(&'a str),
}

/// Shows `visit` each definition, or why the server would refuse it, with its line.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(u64, Result<Definition<'a>, String>)) {
    let mut scanner = Scanner::new(text);
    while scanner.skip_blanks().is_some() {
        let number = scanner.line();
        let line = scanner.peek_line();
        let mut fields = line.splitn(4, '\t');
        let [place, kind, name, details] = [(); 4].map(|()| fields.next().unwrap_or_default());
        // rAthena allows a state after the kind, as in `script(CLOAKED)`.
        let (kind, argument) = kind.trim().split_once('(').unwrap_or((kind.trim(), ""));
        let kind = kind.to_ascii_lowercase();

        // A script's code may hold lines that look like definitions.
        let search_from = if details.is_empty() { 0 } else { line.len() - details.len() };
        let code = line[search_from..].split("//").next().and_then(|code| code.find('{'));
        let has_code = matches!(kind.as_str(), "script" | "trader") || details.is_empty();
        let code = if let Some(start) = code.filter(|_| has_code) {
            scanner.skip(search_from + start);
            let Some(code) = scanner.take_block() else {
                return visit(
                    number,
                    Err("a { here is not closed, so the rest was not read".into()),
                );
            };
            code
        } else {
            scanner.take_line();
            ""
        };

        let thing = match kind.as_str() {
            "mapflag" => {
                let is_on = !details.trim_start().starts_with("off");
                Ok(Thing::Flag {
                    is_nosave: name.trim().eq_ignore_ascii_case("nosave").then_some(is_on),
                })
            }
            _ if details.trim().is_empty() => Err("it is not four fields between tabs"),
            "monster" | "boss_monster" | "miniboss_monster" => {
                spawn_of(kind != "monster", name, details)
                    .ok_or("its last field is not id,count[,delay]")
            }
            "script" | "trader" | "shop" | "cashshop" | "itemshop" | "pointshop" | "marketshop" => {
                Ok(Thing::Npc { code })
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
fn spawn_of<'a>(is_declared_boss: bool, name: &'a str, details: &'a str) -> Option<Thing<'a>> {
    let mut parts = details.split(['\t', '/']).next()?.split(',').map(str::trim);
    let id = parts.next()?;
    let count = parts.next()?.parse().ok()?;
    let delay_ms: u64 = match parts.next().filter(|delay| !delay.is_empty()) {
        Some(delay) => delay.parse().ok()?,
        None => 0,
    };
    let name = name.split(',').next().unwrap_or(name);
    Some(Thing::Spawn(Spawn { id, name, count, delay_ms, is_declared_boss }))
}
