//! The kinds of table, and the columns that make each.

use super::Source;
use super::columns::Need::{Incidental, Optional, Required};
use super::columns::{Column, Field};
use super::headings::Headings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Events,
    Stays,
    Presence,
    Counts,
    Catalog,
}

impl Shape {
    /// The incidental ones show that a file is of another kind.
    pub fn columns(self) -> Vec<Column> {
        use Field::*;
        let [required, optional, incidental]: [&[Field]; 3] = match self {
            Self::Events => [
                &[Time, Event],
                &[Map, Player, Date, Server, Value, Instance, Weight, Loop, Phase],
                &[PlayerName],
            ],
            Self::Stays => {
                [&[Time, Player, Map, Exit], &[Date, ExitDate, Server, Instance], &[PlayerName]]
            }
            Self::Presence => {
                [&[Time, Player, Map], &[Date, Server, Instance], &[PlayerName, Exit, Event]]
            }
            Self::Counts => [&[Time, Map, Count], &[Date, Server, Instance], &[Player, Event]],
            Self::Catalog => [
                &[Map],
                &[Width, Height, MobCount, NpcCount, BossSpawns],
                &[Time, Player, Count, Event, Exit],
            ],
        };
        let needs = [(required, Required), (optional, Optional), (incidental, Incidental)];
        let fields = needs
            .into_iter()
            .flat_map(|(fields, need)| fields.iter().map(move |field| (*field, need)));
        let column = |(field, need)| match (field, need) {
            (Time | Date, _) if self == Self::Stays => Column::entry(field, need),
            // In other kinds of file, these words may mean anything.
            (Player, Required) => Column::new(field, need).or_names("name nickname"),
            (Count, Required) => Column::new(field, need).or_names("value"),
            _ => Column::new(field, need),
        };
        fields.map(column).collect()
    }

    /// What to tell somebody who gave such a file to another command.
    pub fn advice(self) -> String {
        let (what, command) = match self {
            Self::Events => ("an event log", "events"),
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
    let fits = |shape: &Shape| {
        let columns = shape.columns();
        let headings = Headings::new(texts.to_vec(), &columns);
        let has_figures = headings.among(&columns, Optional, true).next().is_some();
        headings.among(&columns, Required, false).next().is_none()
            && (*shape != Shape::Catalog || has_figures || texts.len() == 1)
    };
    let shapes = [Shape::Events, Shape::Stays, Shape::Presence, Shape::Counts, Shape::Catalog];
    shapes.into_iter().filter(|shape| *shape != source.shape).find(fits).map(Shape::advice)
}
