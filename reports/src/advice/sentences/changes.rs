//! How a policy changed, and why it may not.

use std::fmt::{self, Display, Formatter};

use crate::advice::{MapSetting, Objection, PolicyChange, PolicyDiff, Setting};
use crate::core::units::{count, counted, minutes, seconds, timeout};
use crate::core::{Block, Policy, Table};

/// Stands for the kind of policy of a map that has none.
pub(super) const NO_ADVICE: &str = "no advice";

impl Display for Setting {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [evict, unload] = [self.evict_mobs_after_s, self.unload_after_s].map(timeout);
        match self.policy {
            None => out.write_str(NO_ADVICE),
            Some(policy @ Policy::AlwaysLoaded) => write!(out, "{policy}"),
            Some(policy) => write!(out, "{policy} (evict: {evict}; unload: {unload})"),
        }
    }
}

impl Display for MapSetting {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.setting, if self.has_boss { ", a boss map" } else { "" })?;
        self.preload.iter().try_for_each(|window| {
            let from = window.time.format("%H:%M");
            let length = seconds(window.duration_s.into());
            write!(out, ", loaded from {} {from} for {length}", window.weekday)
        })
    }
}

fn side(setting: &Option<MapSetting>) -> String {
    setting.as_ref().map_or("not listed".into(), ToString::to_string)
}

impl Display for PolicyChange {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}: was {}, now {}", self.map, side(&self.from), side(&self.to))
    }
}

pub(super) fn change_blocks(changes: &[PolicyChange], others: &[String], top: usize) -> Vec<Block> {
    let table = Table::first(top, changes)
        .text("Map", |change| change.map.clone())
        .text("Was", |change| side(&change.from))
        .text("Now", |change| side(&change.to));
    let mut blocks = vec![Block::Text(summary(changes, others)), table.done()];
    blocks.extend((!others.is_empty()).then(|| Block::Lines(others.to_vec())));
    blocks
}

fn summary(changes: &[PolicyChange], others: &[String]) -> String {
    match (changes.len(), others.len()) {
        (0, 0) => "Nothing changed.".into(),
        (maps, 0) => format!("{} changed.", counted(maps, "map")),
        (maps, more) => {
            format!("{} and {} changed.", counted(maps, "map"), counted(more, "other setting"))
        }
    }
}

impl PolicyDiff {
    pub fn blocks(&self, top: usize) -> Vec<Block> {
        let versions = format!("From policy {} to {}.", self.from_version, self.to_version);
        [vec![Block::Text(versions)], change_blocks(&self.changes, &self.other_changes, top)]
            .concat()
    }

    /// A summary, and then every change.
    pub fn lines(&self) -> Vec<String> {
        let maps = self.changes.iter().map(ToString::to_string);
        let each = maps.chain(self.other_changes.iter().cloned()).map(|line| format!("  {line}"));
        [summary(&self.changes, &self.other_changes)].into_iter().chain(each).collect()
    }
}

impl Display for Objection {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherWorld(world) => write!(out, "it is for another world, {world:?}"),
            Self::LosesAdvice { of, lost, maps } => write!(
                out,
                "{} of its {} would lose their advice, for lack of evidence or by being left out \
                 ({maps})",
                count(*lost as u64),
                counted(*of, "advised map"),
            ),
            Self::LessTime { old_minutes, new_minutes } => write!(
                out,
                "it rests on {} of evidence, and the new advice on {}",
                minutes(*old_minutes),
                minutes(*new_minutes),
            ),
            Self::OlderDays { old_to, new_to } => {
                write!(out, "it rests on days up to {old_to}, and the new advice up to {new_to}")
            }
        }
    }
}
