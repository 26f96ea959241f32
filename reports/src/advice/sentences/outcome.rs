//! What each policy promised, and what came of it.

use maplens_summary::Calendar;

use crate::advice::{Figures, Outcomes, PolicyOutcome, Standing, TunedStep};
use crate::core::units::{bytes, count, millis, minutes, number, percent, time};
use crate::core::{Block, Present, Style, Table};

/// A change in the number of players under this is not worth a word.
const NOTABLE_CHANGE: f64 = 0.05;

const NO_KEEPER: &str = "No keeper had a policy in this window. Write one with `maplens recommend \
    --out policy.json`, and give it to the server in shadow mode first.";

const KEY: &str = "A wait is a player finding a map unloaded, or without its mobs. The promise is \
    from the policy file, for as many players as there were. The host's own rule is replayed on \
    the same visits; its memory is as measured before a policy was in force. In shadow mode, waits, \
    respawns and maps are those that the keeper would have had.";

impl Present for Outcomes {
    type Row = PolicyOutcome;

    fn rows(&mut self) -> &mut Vec<PolicyOutcome> {
        &mut self.policies
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(self.policies.first().map_or(NO_KEEPER.into(), PolicyOutcome::verdict))
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let mut blocks = Vec::new();
        for policy in self.policies.iter().take(style.top) {
            let [from, to] = [policy.from, policy.to].map(|at| time(style.calendar, at));
            let title = format!("Policy {} on {}, {from} to {to}", policy.version, policy.servers);
            blocks.extend([Block::Heading(title), Block::Text(policy.verdict())]);
            blocks.push(policy.table(self.tuned));
        }
        if self.policies.is_empty() {
            blocks.push(Block::Text(NO_KEEPER.into()));
        } else if style.explain {
            blocks.push(Block::Text(KEY.into()));
        }
        blocks
    }
}

impl PolicyOutcome {
    fn verdict(&self) -> String {
        let observed = minutes(self.observed_minutes);
        let mode = if self.shadow { "in shadow mode" } else { "in force" };
        let had = if self.shadow { "would have had" } else { "had" };
        let figure = |side: Option<Figures>, of: fn(Figures) -> Option<f64>| {
            number(side.and_then(of).unwrap_or(0.0))
        };
        let [waits, promised_waits, own_waits] =
            [Some(self.measured), self.expected, Some(self.own_rule)]
                .map(|side| figure(side, |side| side.waits_per_day));
        let [maps, promised_maps] = [Some(self.measured), self.expected]
            .map(|side| figure(side, |side| side.mean_loaded_maps));
        let refresh = "Run `maplens recommend` again, or put the earlier policy back.";
        let lead = match self.standing {
            Standing::TooEarly => {
                return format!(
                    "It is too early to tell: the policy has been {mode} for {observed}, and needs \
                     a day. So far players {had} {} waits, and there were {} respawns.",
                    count(self.waits),
                    count(self.respawns),
                );
            }
            Standing::NoPromise => format!(
                "The policy's file promises nothing, since it was written or edited by hand. \
                 Players {had} {waits} waits a day, against {own_waits} under the host's own rule."
            ),
            Standing::AsPromised => format!(
                "The policy keeps its promise: players {had} {waits} waits a day, for \
                 {promised_waits} promised."
            ),
            Standing::MoreWaits => format!(
                "The policy does worse than it promised: players {had} {waits} waits a day, for \
                 {promised_waits} promised. {refresh}"
            ),
            Standing::MoreMaps => format!(
                "The policy does worse than it promised: it holds {maps} maps on average, for \
                 {promised_maps} promised. {refresh}"
            ),
        };
        format!("{lead} It was {mode} for {observed}.{}", self.on_players().unwrap_or_default())
    }

    fn on_players(&self) -> Option<String> {
        let change = self.measured.mean_players? / self.promised?.mean_players? - 1.0;
        let way = if change > 0.0 { "more" } else { "fewer" };
        (change.abs() >= NOTABLE_CHANGE).then(|| {
            format!(
                " There were {} {way} players, which the promise allows for.",
                percent(change.abs())
            )
        })
    }

    fn table(&self, tuned: TunedStep) -> Block {
        let maps = if tuned == TunedStep::Unload { "Maps loaded" } else { "Maps with mobs" };
        type Unit = fn(f64) -> String;
        let units: [(&str, Unit); 6] = [
            ("Waits a day", number),
            ("Respawns a day", number),
            (maps, number),
            ("Tick cost a day", millis),
            ("Peak resident memory", bytes),
            ("Players", number),
        ];
        let rows = units.into_iter().zip(Figures::ALL.map(|(_, figure)| figure));
        let sides = [Some(self.own_rule), self.expected, Some(self.measured)];
        let rows = rows.map(|((title, show), figure)| {
            (title, sides.map(|side| side.as_ref().and_then(figure).map(show)))
        });
        Table::whole(rows.filter(|(_, cells)| cells.iter().any(Option::is_some)))
            .text("Figure", |(title, _)| title.to_string())
            .figure("Host's own rule", |(_, cells)| cells[0].clone())
            .figure("Promised", |(_, cells)| cells[1].clone())
            .figure(if self.shadow { "In shadow" } else { "Measured" }, |(_, cells)| {
                cells[2].clone()
            })
            .done()
    }
}
