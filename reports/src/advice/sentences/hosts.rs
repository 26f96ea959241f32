//! What the host was taken to be able to do, and the settings of the hosts that we know.

use std::fmt::{self, Display, Formatter};

use maplens_summary::{Step, Steps};

use crate::advice::{Exempt, HostNote, Recommendation};
use crate::core::units::{number, timeout};
use crate::core::{Block, Declared, HostAbilities, Preset, Table, serialize_as_text};

serialize_as_text!(Exempt, HostNote);

/// The abilities that advice depends on, and who said so.
pub(super) fn abilities(host: &HostAbilities) -> String {
    let name = host.preset.map_or("The host", Preset::title);
    let can = match (host.can(Step::Evict), host.can(Step::Unload)) {
        (true, true) => "can evict mobs and unload maps",
        (true, false) => "can evict mobs, but not unload maps",
        (false, true) => "can unload maps, but not evict mobs alone",
        (false, false) => "can neither evict mobs nor unload maps",
    };
    let taken = Steps::from_iter([Step::Evict, Step::Unload]).intersection(host.can);
    let safe = taken.intersection(host.boss_timers_survive);
    let bosses = match (safe.contains(Step::Evict), safe.contains(Step::Unload)) {
        (true, true) => "its boss timers survive both",
        (true, false) => "its boss timers survive eviction",
        (false, true) => "its boss timers survive unloading",
        (false, false) => "its boss timers are lost with a map's mobs",
    };
    let source = |declared| match declared {
        Declared::Settings => "from the settings",
        Declared::Probe => "as its probe declared",
        Declared::Assumed => "assumed",
    };
    let of_can = source(host.can_source);
    let of_bosses = source(host.boss_timers_source);
    match (host.can_source, host.boss_timers_source) {
        (Declared::Assumed, Declared::Assumed) => format!(
            "Nothing says what the host can do, so it is assumed that it {can}, and that {bosses}; \
             if not, set [host] in the settings."
        ),
        _ if of_can == of_bosses => format!("{name} {can}, and {bosses} ({of_can})."),
        _ => format!("{name} {can} ({of_can}), and {bosses} ({of_bosses})."),
    }
}

impl Recommendation {
    /// What the operator's own kind of server can be set to without a keeper.
    pub(super) fn own_setting(&self) -> Option<String> {
        let global = &self.global;
        let setting = match self.host.preset? {
            Preset::Hercules | Preset::Rathena => {
                format!(
                    "mob_remove_delay: {}, with dynamic_mobs on",
                    global.hercules.mob_remove_delay?
                )
            }
            Preset::AthenaNet => {
                format!(
                    "a touched window of {}",
                    timeout(Some(global.athena_net.touched_window_s?))
                )
            }
        };
        let caution = global.caution.as_ref().map(|caution| format!(" {caution}"));
        Some(format!(
            "The best single setting for all maps is {setting}.{}",
            caution.unwrap_or_default()
        ))
    }

    pub(super) fn global_blocks(&self) -> Vec<Block> {
        let global = &self.global;
        let terms = self.basis.terms;
        if global.unload_after_s.is_none() && global.evict_mobs_after_s.is_none() {
            return Vec::new();
        }
        let [evict, unload] = [global.evict_mobs_after_s, global.unload_after_s].map(timeout);
        let (rule, fixed, tuned) = match global.unload_after_s {
            Some(_) => (
                format!("unload an empty map after {unload}"),
                format!("{} cold loads", number(global.cold_loads_per_day)),
                self.predicted.cold_loads_per_day,
            ),
            None => (
                format!("evict an empty map's mobs after {evict}"),
                format!("{} respawns", number(global.mob_respawns_per_day)),
                self.predicted.mob_respawns_per_day,
            ),
        };
        let mut text = format!(
            "If the host has only one time-out for all maps, {rule}. That gives {fixed} a day, \
             against {} with a policy for each map.",
            number(tuned),
        );
        text.extend(global.caution.iter().map(|caution| format!(" {caution}")));
        if terms.either(global.unload_after_s.and(global.evict_mobs_after_s).is_some(), false) {
            text += &format!(" A host that only evicts mobs should do so after {evict}.");
        }
        let delay = global.hercules.mob_remove_delay.map(|ms| ms.to_string());
        let window = global.evict_mobs_after_s.map(|_| evict);
        let known = [
            (Preset::Hercules, "mob_remove_delay", delay.clone(), global.hercules.condition),
            (Preset::Rathena, "mob_remove_delay", delay, global.rathena.condition),
            (Preset::AthenaNet, "touched window", window, global.athena_net.condition),
        ];
        let shown = known.into_iter().filter(|(host, _, value, _)| {
            value.is_some() && self.host.preset.is_none_or(|preset| preset == *host)
        });
        let table = Table::whole(shown)
            .text("Host", |(host, ..)| host.title().to_owned())
            .text("Setting", |(_, name, ..)| name.to_string())
            .figure("Value", |(_, _, value, _)| value.clone())
            .text("Note", |(.., note)| note.to_string());
        vec![Block::Heading("One setting for all maps".into()), Block::Text(text), table.done()]
    }
}

impl Display for HostNote {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::MobRemoveDelay => {
                "In milliseconds. Works only with dynamic_mobs on. Safe for bosses: MVPs and \
                 respawn timers are kept."
            }
            Self::TouchedWindow => {
                "Set through WorldMonsterTouchedWindowOptions. Respawn deadlines go with the mobs, \
                 so a boss can return early unless they are kept elsewhere."
            }
        })
    }
}

impl Display for Exempt {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let why = "for a boss that they have or may have, a pin or too little data";
        write!(out, "The host must spare the maps that have to stay loaded ({why}): {}.", self.0)
    }
}
