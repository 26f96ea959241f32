//! Reads who-is-where polls.

use foldhash::{HashMap, HashSet};

use crate::Action;
use crate::error::Fault;
use crate::event_name::Event;
use crate::history::{Meaning, OnMap, RowReader};
use crate::players::{flag_of, not_a_flag};
use crate::report::Notes;
use crate::table::{Column, Field, Need, Shape, Source, heading_key};

/// Enough rows to show what kind of file this is.
const SAMPLE_ROWS: usize = 100_000;

impl RowReader<'_, '_> {
    pub fn listing(&mut self) -> Result<Meaning, Fault> {
        let record = self.record;
        if record.is_null(Field::Player) && record.is_null(Field::Map) {
            return Ok(Meaning::Fact(Action::Nobody, OnMap::Never));
        }
        if !self.cells.is_shape_sure {
            self.check_shape()?;
        }
        if self.is_offline()? {
            return Ok(Meaning::OnlyPoll("of players who were offline"));
        }
        let listed = Action::Listed(self.player()?);
        Ok(Meaning::Fact(listed.with(self.cells.players.qualifiers(record)?), OnMap::Always))
    }

    /// A table of all characters lists the offline ones too, on the map where they logged out.
    fn is_offline(&self) -> Result<bool, Fault> {
        if self.record.get(Field::Status).eq_ignore_ascii_case("offline") {
            return Ok(true);
        }
        let Some(text) = self.record.stated(Field::Online) else { return Ok(false) };
        match flag_of(text) {
            Some(is_online) => Ok(!is_online),
            // An unnamed column of this heading may hold something else, such as a login time.
            None if self.source.given_name(Field::Online).is_none() => Ok(false),
            None => Err(not_a_flag(Field::Online, text)),
        }
    }

    /// The other kinds of history have a time, a map and a number too, and would pass for polls.
    fn check_shape(&mut self) -> Result<(), Fault> {
        use Event::{Enter, Host, Leave, Login, Logout, Start};
        let Self { record, time, source, .. } = *self;
        let event = record.stated(Field::Event).and_then(|text| Event::named(text).ok());
        let exit = self.cells.clock.exit_time(record, time, &mut Notes::default());
        let shape = match (event, exit) {
            (Some(Enter | Login | Leave | Logout | Start | Host), _) => Some(Shape::Events),
            (_, Ok(Some(exit))) if exit > time => {
                each_exit_has_one_time(source)?.then_some(Shape::Stays)
            }
            _ if record.has(Field::FromMap) => each_row_is_a_move(source)?.then_some(Shape::Moves),
            // A later row may still show it.
            (Some(_), _) => return Ok(()),
            (_, Ok(Some(exit))) if exit == time => return Ok(()),
            (_, Ok(None)) if record.has(Field::Exit) => return Ok(()),
            _ => ids_are_counts(source)?.then_some(Shape::Counts),
        };
        self.cells.is_shape_sure = true;
        shape.map_or(Ok(()), |shape| Err(Fault::File(shape.advice())))
    }
}

/// Polls may carry a later time too, such as the end of a subscription, but they repeat it.
fn each_exit_has_one_time(source: Source) -> Result<bool, Fault> {
    let mut times = HashMap::default();
    let mut repeats = 0;
    source.survey(|record| {
        let [player, map, exit, time] =
            [Field::Player, Field::Map, Field::Exit, Field::Time].map(|field| record.get(field));
        if times.len() < SAMPLE_ROWS && !exit.is_empty() {
            let first =
                times.entry([player, map, exit].join("\n")).or_insert_with(|| time.to_owned());
            repeats += usize::from(first != time);
        }
    })?;
    Ok(repeats * 10 < times.len())
}

/// Polls may say where a player came from too, but they find most players where they were.
fn each_row_is_a_move(source: Source) -> Result<bool, Fault> {
    let mut last_maps = HashMap::<String, String>::default();
    let mut rows = 0;
    let mut repeats = 0;
    source.survey(|record| {
        if rows < SAMPLE_ROWS {
            let map = record.get(Field::Map);
            let last = last_maps.insert(record.get(Field::Player).into(), map.into());
            repeats += usize::from(last.is_some_and(|last| last == map));
            rows += 1;
        }
    })?;
    Ok(rows > last_maps.len() && repeats * 10 < rows)
}

/// Whether `--player-column` names a column like `players` that has one number for each map and time.
fn ids_are_counts(source: Source) -> Result<bool, Fault> {
    let Some(name) = source.given_name(Field::Player) else { return Ok(false) };
    if Column::new(Field::Count, Need::Required).rank_of(&heading_key(name)).is_none() {
        return Ok(false);
    }
    let mut seen = HashSet::default();
    let mut are_counts = true;
    source.survey(|record| {
        if are_counts && seen.len() < SAMPLE_ROWS {
            let place = [Field::Date, Field::Time, Field::Server, Field::Map, Field::Instance];
            are_counts = record.get(Field::Player).parse::<u32>().is_ok()
                && seen.insert(place.map(|field| record.get(field)).join("\n"));
        }
    })?;
    Ok(are_counts)
}
