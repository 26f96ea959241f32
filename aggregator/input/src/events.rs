//! Reads an event log.

use std::sync::Arc;

use maplens_spool::Measure;
use maplens_summary::{BossChange, Change, MAX_NAME_CHARS, MapName, checked_name};

use crate::error::{Fault, quoted};
use crate::event_name::Event;
use crate::history::{Meaning, OnMap, RowReader};
use crate::table::{Field, key_of};
use crate::{Action, Qualifiers};

const MICROSECOND_NS: u64 = 1000;
const MILLISECOND_NS: u64 = 1_000_000;

impl RowReader<'_, '_> {
    pub fn event(&mut self) -> Result<Meaning, Fault> {
        let event = Event::named(self.record.required(Field::Event)?)?;
        if matches!(event, Event::Login) && self.record.get(Field::Map).is_empty() {
            self.cells.has_login_without_map = true;
            return Ok(Meaning::LeftOut("of logins that name no map"));
        }
        self.meaning_of(event)
    }

    /// In a log of moves, a row without a map is a logout.
    pub fn player_move(&mut self) -> Result<Meaning, Fault> {
        let has_map = !self.record.get(Field::Map).is_empty();
        self.meaning_of(if has_map { Event::Enter } else { Event::Logout })
    }

    fn meaning_of(&mut self, event: Event) -> Result<Meaning, Fault> {
        let on_map = match event {
            Event::Start | Event::Stop | Event::Version | Event::ServerTick => OnMap::Never,
            // Logs often repeat the map of the login here, which the player has long left.
            Event::Logout => OnMap::Never,
            Event::Leave | Event::Idle(_) | Event::Ignore(_) => OnMap::IfNamed,
            // A script or a query may belong to no map.
            Event::Spent(Measure::WorkNs) if self.names_its_work() => OnMap::IfNamed,
            _ => OnMap::Always,
        };
        Ok(Meaning::Fact(self.action(event)?.with(self.qualifiers(event)?), on_map))
    }

    fn names_its_work(&self) -> bool {
        self.record.stated(Field::Activity).or(self.record.stated(Field::Phase)).is_some()
    }

    fn optional_name(&self, field: Field) -> Result<Option<Arc<str>>, Fault> {
        self.record.stated(field).map(|_| self.stored_name(field).map(Arc::from)).transpose()
    }

    /// A query may be of any length, so a long one is cut and not refused.
    fn activity(&self) -> Option<Arc<str>> {
        let text = self.record.stated(Field::Activity)?;
        Some(text[..text.floor_char_boundary(MAX_NAME_CHARS)].into())
    }

    fn qualifiers(&mut self, event: Event) -> Result<Qualifiers, Fault> {
        // A tick has its weight in its action.
        let sample_of = match event {
            Event::Spent(Measure::WorkNs) | Event::LoadEnd(_) | Event::Respawn => {
                self.whole(Field::Weight)?.filter(|weight| *weight > 1)
            }
            _ => None,
        };
        Ok(match event {
            Event::ServerTick | Event::LoadEnd(_) | Event::Respawn => Qualifiers {
                loop_name: self.optional_name(Field::Loop)?,
                sample_of,
                ..Qualifiers::default()
            },
            Event::Tick | Event::Spent(Measure::WorkNs) => Qualifiers {
                loop_name: self.optional_name(Field::Loop)?,
                phase: self.optional_name(Field::Phase)?,
                activity: self.activity(),
                sample_of,
                ..Qualifiers::default()
            },
            Event::Enter | Event::Login | Event::Reconcile | Event::Ignore(_) => {
                self.cells.players.qualifiers(self.record)?
            }
            _ => Qualifiers::default(),
        })
    }

    fn action(&mut self, event: Event) -> Result<Action, Fault> {
        Ok(match event {
            Event::Start => Action::Start { owns_presence: !self.is_marked("no-presence")? },
            Event::Stop => Action::Stop,
            Event::Host => Action::Host { has_boss: self.is_marked("boss")? },
            Event::Release => Action::Release,
            Event::Version if self.record.get(Field::Value).is_empty() => {
                return Err(self.lacks("the content version"));
            }
            Event::Version => Action::Version(self.stored_name(Field::Value)?),
            Event::Enter | Event::Login => Action::Enter(self.player()?),
            Event::Leave | Event::Logout => Action::Leave(self.player()?),
            Event::Idle(is_idle) => Action::Idle(self.player()?, is_idle),
            Event::Ignore(is_ignored) => Action::Ignore(self.player()?, is_ignored),
            Event::Reconcile if self.record.get(Field::Player).is_empty() => {
                Action::Reconcile(None)
            }
            Event::Reconcile => Action::Reconcile(Some(self.player()?)),
            Event::Tick | Event::ServerTick => {
                Action::Tick { nanos: self.nanos_spent()?, weight: self.weight()? }
            }
            Event::Spent(measure) => {
                let nanos = self.nanos_spent()?;
                Action::Measure(measure, self.weighted(nanos)?)
            }
            Event::Happened(measure) => {
                let count = self.times(measure)?;
                Action::Measure(measure, self.weighted(count)?)
            }
            Event::Bytes(measure) => {
                let bytes = self.amount()?;
                Action::Measure(measure, self.weighted(bytes)?)
            }
            Event::Gauge(measure) => Action::Measure(measure, self.amount()?),
            Event::LoadStart => Action::Change(Change::LoadStarted),
            Event::LoadEnd(outcome) => {
                Action::Change(Change::LoadFinished { took_us: self.took_us()?, outcome })
            }
            Event::Evict => Action::Change(Change::MobsEvicted),
            Event::Respawn => Action::Change(Change::MobsRespawned { took_us: self.took_us()? }),
            Event::Unload => Action::Change(Change::Unloaded),
            Event::BossKill => {
                let Self { record, time, .. } = *self;
                let stated = record.stated(Field::Value);
                let read = stated
                    .map(|text| self.cells.clock.respawn_time(text, record, time, self.notes));
                Action::Boss(self.spawn()?, BossChange::Killed { respawn_at: read.transpose()? })
            }
            Event::BossSpawn => Action::Boss(self.spawn()?, BossChange::Spawned),
        })
    }

    /// Whether the value is the one word that the event allows. Some logs fill every gap with 0.
    fn is_marked(&self, mark: &str) -> Result<bool, Fault> {
        match self.record.stated(Field::Value) {
            None | Some("0") => Ok(false),
            Some(text) if key_of(text) == key_of(mark) => Ok(true),
            Some(text) => {
                Err(Fault::Row(format!("the value {} should be {mark} or empty", quoted(text))))
            }
        }
    }

    fn stored_name(&self, field: Field) -> Result<Box<str>, Fault> {
        let text = self.record.required(field)?;
        let bad = |error| Fault::Row(format!("the {} {}: {error}", field.name(), quoted(text)));
        checked_name(text).map(Box::from).map_err(bad)
    }

    /// A boss without a spawn id is taken to be its map's only one.
    fn spawn(&self) -> Result<Box<str>, Fault> {
        match self.record.get(Field::Player) {
            "" => Ok(MapName::key_of(self.record.get(Field::Map)).into()),
            _ => self.stored_name(Field::Player),
        }
    }

    fn nanos_spent(&mut self) -> Result<u64, Fault> {
        let nanos = self.cells.numbers.nanos(self.record, MICROSECOND_NS, self.notes)?;
        nanos.ok_or_else(|| self.lacks("a duration in microseconds"))
    }

    fn took_us(&mut self) -> Result<u64, Fault> {
        let nanos = self.cells.numbers.nanos(self.record, MILLISECOND_NS, self.notes)?;
        Ok(nanos.unwrap_or(0) / MICROSECOND_NS)
    }

    fn amount(&mut self) -> Result<u64, Fault> {
        self.whole(Field::Value)?.ok_or_else(|| self.lacks("a whole number"))
    }

    /// A word or an id in place of a count names the one thing that it happened to, such as a mob.
    fn times(&mut self, measure: Measure) -> Result<u64, Fault> {
        let Self { record, .. } = *self;
        let is_name =
            |text: &str| text.starts_with(char::is_alphabetic) && text.parse::<f64>().is_err();
        let may_be_id = matches!(measure, Measure::MobKills | Measure::NpcInteractions);
        if is_name(record.get(Field::Value)) || (may_be_id && self.cells.kill_values.are_ids()) {
            return Ok(1);
        }
        let Some(count) = self.whole(Field::Value)? else { return Ok(1) };
        if may_be_id {
            self.cells.kill_values.check(count, !record.get(Field::Player).is_empty())?;
        }
        Ok(count)
    }

    fn weight(&mut self) -> Result<u64, Fault> {
        match self.whole(Field::Weight)?.unwrap_or(1) {
            weight if (1..=u32::MAX.into()).contains(&weight) => Ok(weight),
            weight => Err(Fault::Row(format!("the weight {weight} is not from 1 to {}", u32::MAX))),
        }
    }

    fn weighted(&mut self, amount: u64) -> Result<u64, Fault> {
        let product = amount.checked_mul(self.weight()?);
        product.ok_or_else(|| Fault::Row("the value times the weight is too large".into()))
    }

    fn lacks(&self, what: &str) -> Fault {
        let event = self.record.get(Field::Event);
        let value = self.record.get(Field::Value);
        Fault::Row(format!(
            "the event {} needs {what} as its value, not {}",
            quoted(event),
            quoted(value)
        ))
    }
}
