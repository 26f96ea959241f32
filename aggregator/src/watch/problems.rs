//! Tells when a problem begins and ends, from the spools as they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::thread;
use std::time::Duration;

use chrono::{DateTime, Utc};
use maplens_summary::{Drops, ListedStall, MINUTE_MS, Timestamp};

use super::WatchOptions;
use super::metrics::Metrics;
use crate::DEFAULT_WORLD;
use crate::live::{LiveServer, LiveView, Pulse};

/// A load is the mean of this time, and stalls and drops are over once it has had none.
pub const PROBLEM_WINDOW_MS: i64 = 5 * MINUTE_MS;
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// A load that hovers at its limit is one problem, so it must fall to this share of it.
const RECOVERED_LOAD: f64 = 0.9;
/// A restart of the database takes less.
const STORE_DOWN_AFTER: Duration = Duration::from_mins(2);

/// What counts as a problem, and who hears of it.
#[derive(Clone, Debug)]
pub struct ProblemOptions {
    pub min_stall: Duration,
    pub max_load: f64,
    /// If it is full, a change is logged and dropped: collecting never waits for its reader.
    pub changes: SyncSender<ProblemChange>,
}

/// What is wrong. As text, each is its kind, under the name that `check` has for it.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Trouble {
    HungLoop(Box<ListedStall>),
    /// The longest of late.
    Stall(Box<ListedStall>),
    SilentServer {
        last_report_at: DateTime<Utc>,
    },
    Overloaded {
        load: f64,
    },
    DroppedTelemetry(Drops),
    /// In the keeper's words.
    PolicyProblem(String),
    StoreDown,
}

/// Tells one problem from the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProblemKey {
    /// This and the next are `None` for a problem of the collector's own.
    pub world: Option<String>,
    pub server: Option<String>,
    pub loop_name: Option<String>,
    pub kind: &'static str,
}

/// A problem began or ended.
#[derive(Clone, Debug, PartialEq)]
pub struct ProblemChange {
    pub key: ProblemKey,
    /// As it was last seen.
    pub trouble: Trouble,
    /// When it was first seen.
    pub since: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// Looks for problems on a thread of its own, until nobody listens.
pub(super) fn start(
    options: &WatchOptions,
    problems: ProblemOptions,
    metrics: Arc<Metrics>,
) -> std::io::Result<()> {
    let mut live = LiveView::new(&options.collect.spools, PROBLEM_WINDOW_MS);
    let mut open = OpenProblems {
        min_stall_ms: problems.min_stall.as_secs_f64() * 1000.0,
        max_load: problems.max_load,
        ..OpenProblems::default()
    };
    let world = options.collect.world.clone();
    let budget = options.budget;
    let look = move || {
        loop {
            // The collector's own pass reports a spool that cannot be read.
            let _ = live.refresh();
            let now = Utc::now().into();
            let servers = live.servers_in(world.as_deref(), now, budget);
            let is_store_down = metrics.store_down_for() >= Some(STORE_DOWN_AFTER);
            for change in open.update(&servers, is_store_down, now) {
                match problems.changes.try_send(change) {
                    Ok(()) => {}
                    Err(TrySendError::Full(change)) => {
                        tracing::warn!(kind = change.key.kind, "too many problems wait to be told");
                    }
                    Err(TrySendError::Disconnected(_)) => return,
                }
            }
            thread::sleep(LOOK_EVERY);
        }
    };
    thread::Builder::new().name("problems".into()).spawn(look).map(drop)
}

#[derive(Default)]
struct OpenProblems {
    min_stall_ms: f64,
    max_load: f64,
    open: BTreeMap<ProblemKey, ProblemChange>,
    /// The hangs that are still in the window, with their starts. Their ends are not news twice.
    told_hangs: BTreeSet<(ProblemKey, DateTime<Utc>)>,
}

fn key_of(server: Option<&LiveServer>, loop_name: Option<&str>, trouble: &Trouble) -> ProblemKey {
    ProblemKey {
        world: server.map(|server| server.world.as_deref().unwrap_or(DEFAULT_WORLD).to_owned()),
        server: server.map(|server| server.server.clone()),
        loop_name: loop_name.map(str::to_owned),
        kind: trouble.into(),
    }
}

impl OpenProblems {
    /// Gives what ended, and then what began.
    fn update(
        &mut self,
        servers: &[LiveServer],
        is_store_down: bool,
        now: Timestamp,
    ) -> Vec<ProblemChange> {
        let mut found = BTreeMap::new();
        let mut hangs = BTreeSet::new();
        for server in servers {
            self.find_freezes(server, &mut found, &mut hangs);
            self.find_others(server, &mut found);
        }
        self.told_hangs = hangs;
        if is_store_down {
            found.insert(key_of(None, None, &Trouble::StoreDown), Trouble::StoreDown);
        }

        let ended = self.open.extract_if(.., |key, _| !found.contains_key(key));
        let mut changes =
            Vec::from_iter(ended.map(|(_, open)| ProblemChange { ended_at: Some(now), ..open }));
        for (key, trouble) in found {
            if let Some(open) = self.open.get_mut(&key) {
                open.trouble = trouble;
            } else {
                let began = ProblemChange { key: key.clone(), trouble, since: now, ended_at: None };
                changes.push(began.clone());
                self.open.insert(key, began);
            }
        }
        changes
    }

    fn find_freezes(
        &mut self,
        server: &LiveServer,
        found: &mut BTreeMap<ProblemKey, Trouble>,
        hangs: &mut BTreeSet<(ProblemKey, DateTime<Utc>)>,
    ) {
        if !server.state.is_reporting() {
            return;
        }
        let mut long_stalls = Vec::new();
        for stall in &server.stalls {
            let trouble = Trouble::HungLoop(stall.clone().into());
            let hang = (key_of(Some(server), stall.r#loop.as_deref(), &trouble), stall.at);
            if stall.hung && server.state == Pulse::Hung {
                found.insert(hang.0.clone(), trouble);
                hangs.insert(hang);
            } else if self.told_hangs.contains(&hang) {
                // Its end is told with its whole length.
                self.open.entry(hang.0.clone()).and_modify(|open| open.trouble = trouble);
                hangs.insert(hang);
            } else if stall.ended && stall.duration_ms >= self.min_stall_ms {
                long_stalls.push(stall);
            }
        }
        let longest =
            long_stalls.into_iter().max_by(|a, b| a.duration_ms.total_cmp(&b.duration_ms));
        if let Some(stall) = longest {
            let trouble = Trouble::Stall(stall.clone().into());
            found.insert(key_of(Some(server), None, &trouble), trouble);
        }
    }

    fn find_others(&self, server: &LiveServer, found: &mut BTreeMap<ProblemKey, Trouble>) {
        let key = |trouble: &Trouble| key_of(Some(server), None, trouble);
        let mut troubles = Vec::new();
        match server.state {
            Pulse::Stopped => {}
            Pulse::Silent => {
                let silent = Trouble::SilentServer { last_report_at: server.last_report_at };
                // Nothing says that its other problems are over.
                let own = key(&silent);
                let is_its = |key: &ProblemKey| key.world == own.world && key.server == own.server;
                let others = self.open.iter().filter(|(key, _)| is_its(key));
                found.extend(others.map(|(key, open)| (key.clone(), open.trouble.clone())));
                troubles.push(silent);
            }
            Pulse::Live | Pulse::Hung => {
                let overloaded = Trouble::Overloaded { load: server.figures.load.unwrap_or(0.0) };
                let share =
                    if self.open.contains_key(&key(&overloaded)) { RECOVERED_LOAD } else { 1.0 };
                // A server is busy while it starts.
                let has_settled = server.reported_ms >= PROBLEM_WINDOW_MS - MINUTE_MS;
                if has_settled && server.figures.load > Some(self.max_load * share) {
                    troubles.push(overloaded);
                }
                troubles
                    .extend(server.drops.any().then_some(Trouble::DroppedTelemetry(server.drops)));
                troubles.extend(server.policy_problem.clone().map(Trouble::PolicyProblem));
            }
        }
        found.extend(troubles.into_iter().map(|trouble| (key(&trouble), trouble)));
    }
}

#[cfg(test)]
mod tests {
    use maplens_summary::Stall;

    use super::*;
    use crate::live::Figures;

    fn server(state: Pulse, load: f64, stalls: &[(u64, bool)]) -> LiveServer {
        let stalls = stalls.iter().map(|(seconds, ended)| {
            let duration_ns = seconds * 1_000_000_000;
            ListedStall::new("a", &Stall { duration_ns, ended: *ended, ..Stall::default() })
        });
        LiveServer {
            server: "a".into(),
            state,
            figures: Figures { load: Some(load), ..Figures::default() },
            stalls: stalls.collect(),
            reported_ms: PROBLEM_WINDOW_MS,
            ..LiveServer::default()
        }
    }

    /// What is told at each look, such as `+stall -hung_loop`.
    fn told(looks: &[LiveServer]) -> Vec<String> {
        let mut open = OpenProblems { min_stall_ms: 1000.0, max_load: 0.7, ..Default::default() };
        let told = looks.chunks(1).map(|servers| {
            let changes = open.update(servers, false, Timestamp(0)).into_iter();
            let sign = |change: &ProblemChange| if change.ended_at.is_some() { '-' } else { '+' };
            let words = changes.map(|change| format!("{}{}", sign(&change), change.key.kind));
            Vec::from_iter(words).join(" ")
        });
        told.collect()
    }

    #[test]
    fn a_hang_that_ends_is_not_told_again_as_a_stall() {
        let hung = server(Pulse::Hung, 0.2, &[(10, false)]);
        let back = server(Pulse::Live, 0.2, &[(25, true)]);
        assert_eq!(
            told(&[hung.clone(), hung, back.clone(), back]),
            ["+hung_loop", "", "-hung_loop", ""]
        );
    }

    #[test]
    fn a_hang_lasts_through_the_silence_of_its_killed_process() {
        let looks = [Pulse::Hung, Pulse::Silent].map(|state| server(state, 0.2, &[(10, false)]));
        let restarted = server(Pulse::Live, 0.2, &[]);
        assert_eq!(
            told(&[&looks[..], &[restarted]].concat()),
            ["+hung_loop", "+silent_server", "-hung_loop -silent_server"]
        );
    }

    #[test]
    fn a_run_of_stalls_is_one_problem() {
        let looks = [&[(1, true)][..], &[(1, true), (3, true)], &[]];
        assert_eq!(
            told(&looks.map(|stalls| server(Pulse::Live, 0.2, stalls))),
            ["+stall", "", "-stall"]
        );
    }

    #[test]
    fn a_load_that_hovers_at_its_limit_is_one_problem() {
        let looks = [0.71, 0.69, 0.72, 0.6].map(|load| server(Pulse::Live, load, &[]));
        assert_eq!(told(&looks), ["+overloaded", "", "", "-overloaded"]);
    }

    #[test]
    fn a_server_that_has_just_started_is_not_overloaded() {
        let starting = LiveServer { reported_ms: 20_000, ..server(Pulse::Live, 1.0, &[]) };
        assert_eq!(told(&[starting]), [""]);
    }
}
