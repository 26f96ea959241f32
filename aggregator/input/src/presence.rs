//! Reads who-is-where polls.

use foldhash::{HashMap, HashSet};

use crate::Action;
use crate::error::Fault;
use crate::event_name::Event;
use crate::history::{OnMap, RowReader};
use crate::report::Notes;
use crate::table::{Column, Field, Need, Shape, Source, heading_key};

/// Enough rows to show what kind of file this is.
const SAMPLE_ROWS: usize = 100_000;

impl RowReader<'_, '_> {
    pub fn listing(&mut self) -> Result<(Action, OnMap), Fault> {
        let record = self.record;
        if record.is_null(Field::Player) && record.is_null(Field::Map) {
            return Ok((Action::Nobody, OnMap::Never));
        }
        if !*self.is_shape_sure {
            self.check_shape()?;
        }
        let listed = Action::Listed(self.player()?);
        Ok((listed.with(self.players.qualifiers(record)?), OnMap::Always))
    }

    /// The other kinds of history have a time, a map and a number too, and would pass for polls.
    fn check_shape(&mut self) -> Result<(), Fault> {
        let Self { record, time, source, .. } = *self;
        let event = record.stated(Field::Event).and_then(|text| Event::named(text).ok());
        let exit = self.clock.exit_time(record, time, &mut Notes::default());
        let shape = match (event, exit) {
            (Some(Event::Enter | Event::Leave | Event::Start | Event::Host), _) => {
                Some(Shape::Events)
            }
            (_, Ok(Some(exit))) if exit > time => {
                each_exit_has_one_time(source)?.then_some(Shape::Stays)
            }
            // A later row may still show it.
            (Some(_), _) => return Ok(()),
            (_, Ok(Some(exit))) if exit == time => return Ok(()),
            (_, Ok(None)) if record.has(Field::Exit) => return Ok(()),
            _ => ids_are_counts(source)?.then_some(Shape::Counts),
        };
        *self.is_shape_sure = true;
        shape.map_or(Ok(()), |shape| Err(Fault::File(shape.advice())))
    }
}

/// Polls may carry a later time too, such as the end of a subscription, but they repeat it.
fn each_exit_has_one_time(source: Source) -> Result<bool, Fault> {
    let (mut times, mut repeats) = (HashMap::default(), 0);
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

/// Whether `--player-column` names a column like `players` that has one number for each map and time.
fn ids_are_counts(source: Source) -> Result<bool, Fault> {
    let player = source.columns.iter().find(|column| column.field == Field::Player);
    let Some(name) = player.and_then(|column| column.given_name.as_ref()) else { return Ok(false) };
    if Column::new(Field::Count, Need::Required).rank_of(&heading_key(name)).is_none() {
        return Ok(false);
    }
    let (mut seen, mut are_counts) = (HashSet::default(), true);
    source.survey(|record| {
        if are_counts && seen.len() < SAMPLE_ROWS {
            let place = [Field::Date, Field::Time, Field::Server, Field::Map, Field::Instance];
            are_counts = record.get(Field::Player).parse::<u32>().is_ok()
                && seen.insert(place.map(|field| record.get(field)).join("\n"));
        }
    })?;
    Ok(are_counts)
}
