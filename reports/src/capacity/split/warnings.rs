//! What to know before acting on a plan.

use maplens_summary::Step;

use super::Move;
use super::layout::Layout;
use crate::core::{HostAbilities, Names, Reading, Settings};

#[derive(Clone, Debug)]
pub enum SplitWarning {
    MovesBosses(Names),
    NoBossInformation,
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
    moves: &[Move],
    Reading { history, loads, .. }: &Reading,
    layout: &Layout,
    settings: &Settings,
    host: HostAbilities,
) -> Vec<SplitWarning> {
    let risky = moves.iter().filter(|step| step.boss_risk).map(|step| &step.map);
    let is_blind =
        !host.is_safe_for_bosses(Step::Move) && !history.maps.iter().any(|map| map.has_boss);
    let planned = layout.loops.iter().map(|place| &history.servers[loads.loops[*place].server]);
    let silent =
        planned.clone().zip(&layout.problem.servers).filter(|(_, planned)| !planned.takes_maps);
    let running_ms = planned.map(|server| server.summary.running.total_ms()).max();
    let needed_ms = settings.min_evidence_ms();
    let warnings = [
        Names::of(risky).map(SplitWarning::MovesBosses),
        (is_blind && !moves.is_empty()).then_some(SplitWarning::NoBossInformation),
        Names::of(silent.map(|(server, _)| &server.name)).map(SplitWarning::SilentServers),
        (layout.handed_over > 0).then_some(SplitWarning::HandedOver(layout.handed_over)),
        (running_ms.filter(|ms| *ms < needed_ms))
            .map(|running_ms| SplitWarning::ThinEvidence { running_ms, needed_ms }),
    ];
    warnings.into_iter().flatten().collect()
}
