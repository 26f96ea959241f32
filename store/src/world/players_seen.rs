//! Which runs could have shown players. The view `observing_runs` says the same in SQL.
//!
//! A probe or a log may report only cost, and then looks just like one of a server on which nobody
//! plays. So a source that reports anything is trusted from the run in which it reports a player.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use maplens_summary::{Day, Origin, Parts, RunKey};

use super::origin;
use crate::value::values;
use crate::{Result, World};

type ServerOrigin = (Arc<str>, Origin);

impl World<'_> {
    /// The runs that tell of other things than players, of a source that had yet to report one.
    pub fn runs_without_players(&mut self) -> Result<BTreeSet<RunKey>> {
        let sql = "SELECT server, origin, run, MAX(day), MAX(tick_count), MAX(observed_minutes) \
                   FROM maplens.server_days WHERE world = ? AND origin IN ('probe', 'events') \
                   GROUP BY server, origin, run";
        let mut sources = BTreeMap::<ServerOrigin, Vec<(i64, Day)>>::new();
        let mut with_rounds = BTreeSet::new();
        self.backend.query(sql, &values![self.name], &mut |row| {
            let source: ServerOrigin = (row[0].get::<&str>()?.into(), origin(&row[1])?);
            if row[4].get::<Option<u64>>()? > Some(0) {
                with_rounds.insert(source.clone());
            }
            if row[5].get::<f64>()? > 0.0 {
                sources.entry(source).or_default().push((row[2].get()?, row[3].get()?));
            }
            Ok(())
        })?;
        if sources.is_empty() {
            return Ok(BTreeSet::new());
        }

        let first_visits = self.first_days_with_visits()?;
        let mut found = BTreeSet::new();
        for (source, mut runs) in sources {
            if !first_visits.contains_key(&source) && !with_rounds.contains(&source) {
                continue;
            }
            let ends_before =
                |last: Day, first: Option<Day>| first.is_none_or(|first| last < first);
            let first_visit = first_visits.get(&source).copied().flatten();
            runs.retain(|(_, last)| ends_before(*last, first_visit));
            if !runs.is_empty() {
                let first_occupied = self.first_occupied_day(&source)?;
                runs.retain(|(_, last)| ends_before(*last, first_occupied));
            }
            let (server, origin) = source;
            let keys =
                runs.into_iter().map(|(run, _)| RunKey { server: server.clone(), origin, run });
            found.extend(keys);
        }
        Ok(found)
    }

    /// For each source that has said anything of a map. SQL Server answers this from an index.
    fn first_days_with_visits(&mut self) -> Result<BTreeMap<ServerOrigin, Option<Day>>> {
        let sql = "SELECT server, origin, MIN(CASE WHEN visits > 0 OR player_minutes > 0 THEN day END) \
                   FROM maplens.map_days WHERE world = ? GROUP BY server, origin";
        let days = self.select(sql, &values![self.name], |row| {
            Ok(((row[0].get::<&str>()?.into(), origin(&row[1])?), row[2].get()?))
        })?;
        Ok(days.into_iter().collect())
    }

    /// This is slower, and also finds ignored players, and those who are only in the journal yet.
    fn first_occupied_day(&mut self, (server, origin): &ServerOrigin) -> Result<Option<Day>> {
        let sql = "SELECT MIN(day) FROM maplens.map_days \
                   WHERE world = ? AND server = ? AND origin = ? AND occupied_minutes > 0";
        let parameters = values![self.name, &**server, origin.as_str()];
        let published: Option<Day> =
            self.select(sql, &parameters, |row| row[0].get())?.pop().flatten();
        let mut days = Vec::from_iter(published);
        for source in self.journal()?.into_keys() {
            if source.server == *server && source.origin == *origin {
                let maps = self.read_entries(&source, 0, Parts::NONE, &|_| true)?.maps;
                let is_occupied = maps.values().any(|map| !map.occupied.is_empty());
                days.extend(is_occupied.then_some(source.day));
            }
        }
        Ok(days.into_iter().min())
    }
}
