//! Boss kills and spawns. They have a table of their own because a deadline outlives its day.

use maplens_summary::{BossChange, BossEvent, Day, MapName, Origin};

use crate::schema::BOSS_EVENTS;
use crate::value::values;
use crate::{Result, World};

impl World<'_> {
    /// Every boss event up to the end of a day, in time order. Maps are spelled as their keys.
    pub fn boss_events(&mut self, through: Day) -> Result<Vec<BossEvent>> {
        let sql = "SELECT happened_at, instant_order, server, map_key, on_instance, spawn, \
                   is_kill, respawn_at FROM maplens.boss_events WHERE world = ? AND day <= ?";
        let mut events = self.select(sql, &values![self.name, through], |row| {
            let killed = BossChange::Killed { respawn_at: row[7].get()? };
            Ok(BossEvent {
                at: row[0].get()?,
                order: row[1].get()?,
                server: row[2].get::<&str>()?.to_owned(),
                map: MapName::from_stored(row[3].get()?, row[3].get()?),
                on_instance: row[4].get()?,
                spawn: row[5].get::<&str>()?.to_owned(),
                change: if row[6].get()? { killed } else { BossChange::Spawned },
            })
        })?;
        events.sort();
        Ok(events)
    }

    pub(super) fn add_boss_events(&mut self, events: &[(Origin, BossEvent)]) -> Result<()> {
        let world = self.name;
        let calendar = self.calendar;
        let mut rows = events.iter().map(|(origin, event)| {
            let (is_kill, respawn_at) = match event.change {
                BossChange::Killed { respawn_at } => (true, respawn_at),
                BossChange::Spawned => (false, None),
            };
            Vec::from(values![
                world,
                calendar.day_of(event.at),
                &*event.server,
                origin.as_str(),
                event.map.key(),
                event.at,
                event.order,
                event.on_instance,
                &*event.spawn,
                is_kill,
                respawn_at,
            ])
        });
        self.backend.insert(&BOSS_EVENTS, &mut rows)
    }
}
