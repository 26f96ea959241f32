//! The world's players, in words.

use std::fmt::{self, Display, Formatter};

use maplens_summary::Calendar;

use super::{Growth, MapFlow, PlayerDay, QuitMap, WorldPlayers};
use crate::core::units::{count, counted, minutes, percent, players};
use crate::core::{Block, Present, Style, Table};

const QUIT_MAPS_NAMED: usize = 3;

const TERMS: &str = "A session runs from a player's arrival on a server until they leave it. Online \
    is the mean over the observed time. Growth holds each time of the week against the same time \
    of the other weeks, so weekends and outages do not bend it.";

impl Display for Growth {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let tenths = |share: f64| percent((share * 1000.0).round() / 1000.0 + 0.0);
        let days = counted(self.days, "day");
        let (way, least, most) = if self.is_rising() {
            ("growing", self.low, self.high)
        } else if self.is_falling() {
            ("falling", -self.high, -self.low)
        } else {
            return write!(out, "Players show no clear trend over {days}.");
        };
        let weekly = tenths(self.weekly.abs());
        write!(out, "Players are {way} by {weekly} a week, over {days}")?;
        match [least, most].map(tenths) {
            [least, most] if least == most => write!(out, "."),
            [least, most] => write!(out, " (likely {least} to {most})."),
        }
    }
}

impl WorldPlayers {
    /// The players and their growth, in a line or two.
    pub fn in_brief(&self) -> String {
        let growth = self.growth.map(|growth| format!(" {growth}"));
        self.totals() + &growth.unwrap_or_default()
    }

    fn totals(&self) -> String {
        let Some(mean) = self.mean_players.map(players) else {
            return "Nothing says who was online in this window.".into();
        };
        let online = match self.peak_players {
            Some(peak) => {
                format!("{mean} online on average, and {} at the peak", count(peak.into()))
            }
            None => format!("{mean} online on average"),
        };
        let Some((unique, sessions)) = self.unique_players.zip(self.sessions) else {
            return format!("{online}. Counts of players do not say who came, or how often.");
        };
        let about = if self.is_unique_exact { "" } else { "About " };
        let length = self.mean_session_minutes.map(|mean| format!(" of {}", minutes(mean)));
        format!(
            "{about}{}, in {}{}: {online}.",
            counted(unique, "player"),
            counted(sessions, "session"),
            length.unwrap_or_default(),
        )
    }

    fn trend(&self) -> Option<String> {
        let unknown = || "Growth takes two weeks of players to tell.".to_owned();
        self.mean_players.map(|_| self.growth.map_or_else(unknown, |growth| growth.to_string()))
    }

    fn quitting(&self) -> Option<String> {
        let (first, others) = self.quit_maps.split_first()?;
        let mut sentence = format!(
            "Players often quit on {}: {} of its visits end a session, against {} elsewhere.",
            first.map,
            percent(first.share),
            percent(first.share_elsewhere),
        );
        let next = others.iter().take(QUIT_MAPS_NAMED - 1);
        let next = Vec::from_iter(next.map(|map| format!("{} ({})", map.map, percent(map.share))));
        if !next.is_empty() {
            sentence += &format!(" Next: {}.", next.join(", "));
        }
        Some(sentence)
    }
}

impl Present for WorldPlayers {
    type Row = PlayerDay;

    fn rows(&mut self) -> &mut Vec<PlayerDay> {
        &mut self.days
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        let between_servers = (self.servers > 1 && self.sessions.is_some())
            .then(|| "A move to another server counts as a new session.".to_owned());
        let sentences = [Some(self.totals()), self.trend(), self.quitting(), between_servers];
        Some(Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let mut blocks = Vec::from_iter(self.verdict(style.calendar).map(Block::Text));
        blocks.push(days_table(style, self.days.iter().rev().cloned()));
        if style.explain {
            blocks.extend([
                quit_table(style, &self.quit_maps),
                flows_table(style, self.flows.iter().take(style.top).cloned()),
                Block::Text(TERMS.into()),
            ]);
        }
        blocks
    }
}

pub fn days_table(style: Style, days: impl IntoIterator<Item = PlayerDay>) -> Block {
    Table::first(style.top, days)
        .text("Day", |day| day.day.format("%Y-%m-%d %a").to_string())
        .figure("Observed", |day| minutes(day.observed_minutes))
        .figure("Players", |day| day.unique_players.map(count))
        .figure("Mean online", |day| day.mean_players.map(players))
        .figure("Peak online", |day| day.peak_players.map(|peak| count(peak.into())))
        .figure("Sessions", |day| day.sessions.map(count))
        .done()
}

pub fn flows_table(style: Style, flows: impl IntoIterator<Item = MapFlow>) -> Block {
    Table::first(style.top, flows)
        .text("From", |flow| flow.from_map.clone())
        .text("To", |flow| flow.to_map.clone())
        .figure("Moves", |flow| count(flow.moves))
        .done()
}

fn quit_table(style: Style, maps: &[QuitMap]) -> Block {
    Table::first(style.top, maps)
        .text("Players quit on", |map| map.map.clone())
        .figure("Visits", |map| count(map.visits))
        .figure("Mean visit", |map| map.mean_visit_minutes.map(minutes))
        .figure("Session ends", |map| count(map.session_ends))
        .figure("Share of visits", |map| percent(map.share))
        .done()
}
