//! What to know before acting on a plan.

use super::layout::Layout;
use super::plan::MovePlan;
use crate::core::{Names, Reading, Settings};

#[derive(Clone, Debug)]
pub enum SplitWarning {
    MovesBosses(Names),
    /// Nothing says whether these moved maps have a boss.
    MovesUnknownBosses(Names),
    /// The plan is for this many times the players that were seen.
    FarFromSeen(f64),
    SilentServers(Names),
    /// So many maps changed server in the window.
    HandedOver(usize),
    ThinEvidence {
        running_ms: i64,
        needed_ms: i64,
    },
}

pub(super) fn warnings(
    Reading { history, loads, .. }: &Reading,
    layout: &Layout,
    plan: &MovePlan,
    settings: &Settings,
) -> Vec<SplitWarning> {
    let risky_moves = |has_boss: bool| {
        let placed = layout.problem.items.iter().zip(&plan.server_of).zip(&layout.maps);
        let risky = placed.filter(|((item, to), _)| item.is_risky && item.home != **to);
        let maps = risky.map(|(_, map)| &history.maps[*map]);
        Names::of(maps.filter(|map| map.has_boss == has_boss).map(|map| &map.name))
    };
    let planned = layout.loops.iter().map(|place| &history.servers[loads.loops[*place].server]);
    let silent =
        planned.clone().zip(&layout.problem.servers).filter(|(_, planned)| !planned.takes_maps);
    let running_ms = planned.map(|server| server.summary.running.total_ms()).max();
    let needed_ms = settings.min_evidence_ms();
    let warnings = [
        risky_moves(true).map(SplitWarning::MovesBosses),
        risky_moves(false).map(SplitWarning::MovesUnknownBosses),
        Names::of(silent.map(|(server, _)| &server.name)).map(SplitWarning::SilentServers),
        (layout.handed_over > 0).then_some(SplitWarning::HandedOver(layout.handed_over)),
        (running_ms.filter(|ms| *ms < needed_ms))
            .map(|running_ms| SplitWarning::ThinEvidence { running_ms, needed_ms }),
    ];
    warnings.into_iter().flatten().collect()
}
