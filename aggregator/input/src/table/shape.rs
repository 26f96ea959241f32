//! The kinds of table, and the columns that make each.

use super::columns::Column;
use super::columns::Need::{Incidental, Optional, Required};
use super::headings::Headings;
use super::{Field, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Events,
    /// An event log without an event column: each row is a player's move to a map.
    Moves,
    Stays,
    Presence,
    Counts,
    Catalog,
}

impl Shape {
    /// The incidental ones mostly show that a file is of another kind.
    pub fn columns(self) -> Vec<Column> {
        use Field::*;
        let [required, optional, incidental]: [&[Field]; 3] = match self {
            Self::Events => [
                &[Time, Event],
                &[Map, Player, Date, Server, Value, Instance, Weight, Loop, Phase, Activity],
                &[PlayerName, Idle],
            ],
            Self::Moves => [&[Time, Player, Map], &[Date, Server, Instance], &[PlayerName, Idle]],
            Self::Stays => [
                &[Time, Player, Map, Exit],
                &[Date, ExitDate, Server, Instance],
                &[PlayerName, Idle],
            ],
            Self::Presence => [
                &[Time, Player, Map],
                &[Date, Server, Instance, Online],
                &[PlayerName, Idle, Status, Exit, Event, FromMap],
            ],
            Self::Counts => {
                [&[Time, Map, Count], &[Date, Server, Instance], &[Idle, Player, Event]]
            }
            Self::Catalog => [
                &[Map],
                &[Width, Height, MobCount, NpcCount, BossSpawns, Memory, LoadTime],
                &[Time, Player, Count, Event, Exit],
            ],
        };
        let needs = [(required, Required), (optional, Optional), (incidental, Incidental)];
        let fields = needs
            .into_iter()
            .flat_map(|(fields, need)| fields.iter().map(move |field| (*field, need)));
        let column = |(field, need)| match (field, need) {
            (Time | Date, _) if self == Self::Stays => Column::entry(field, need),
            (Idle, _) => Column::without_headings(field, need),
            // In other kinds of file, these words may mean anything.
            (Player, Required) => Column::new(field, need).or_headings("name nickname"),
            (Count, Required) => Column::new(field, need).or_headings("value"),
            _ => Column::new(field, need),
        };
        fields.map(column).collect()
    }

    /// The same, as flags have named them.
    pub fn columns_with_flags(self, named: &[(Field, String)]) -> Vec<Column> {
        self.columns().into_iter().map(|column| column.with_flags(named)).collect()
    }

    /// What to tell somebody who gave such a file to another command.
    pub fn advice(self) -> String {
        let (what, command) = match self {
            Self::Events => ("an event log", "events"),
            Self::Moves => ("a log of players' moves from map to map", "events --moves"),
            Self::Stays => ("stays, each with an entry and an exit time", "stays"),
            Self::Presence => ("polls of who is where", "presence"),
            Self::Counts => ("counts of players", "counts"),
            Self::Catalog => ("a list of maps", "catalog"),
        };
        format!("the file looks like {what}, for `maplens import {command}`")
    }
}

/// Names the right command, if these headings are those of another kind of table.
pub fn advice(texts: &[String], source: Source) -> Option<String> {
    let headings_as = |shape: Shape| {
        let columns = shape.columns();
        let headings = Headings::new(texts.to_vec(), &columns);
        let has_figures = headings.found(&columns, Optional).next().is_some();
        let fits = headings.missing(&columns, Required).next().is_none()
            && (shape != Shape::Catalog || has_figures || texts.len() == 1);
        fits.then_some((shape, headings))
    };
    let shapes = [Shape::Events, Shape::Stays, Shape::Presence, Shape::Counts, Shape::Catalog];
    let mut others = shapes.into_iter().filter(|shape| *shape != source.shape);
    Some(match others.find_map(headings_as)? {
        (Shape::Presence, headings) if headings.place_of(Field::FromMap).is_some() => {
            Shape::Moves.advice()
        }
        // Headings cannot tell these three apart.
        (Shape::Presence, _) if source.shape == Shape::Events => "if a column says what happened, \
            name it with --event-column. If each row is a player's move to a map, add --moves. If \
            the rows are polls of who is where, use `maplens import presence`"
            .to_owned(),
        (Shape::Presence, _) if source.shape == Shape::Stays => "name it with --exit-column, or \
            work it out from a duration with --query. If each row is a player's move to a map, use \
            `maplens import events --moves`; if the rows are polls, `maplens import presence`"
            .to_owned(),
        (shape, _) => shape.advice(),
    })
}
