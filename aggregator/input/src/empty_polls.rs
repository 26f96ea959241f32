//! Finds the polls in which every character was offline. All their rows are left out, but they
//! still show that nobody was there.

use std::collections::BTreeMap;

use maplens_summary::Timestamp;

use crate::{Action, Row, RowSink};

/// By server and time, whether a poll has found anybody online.
#[derive(Default)]
pub struct EmptyPolls(BTreeMap<String, BTreeMap<Timestamp, bool>>);

impl EmptyPolls {
    pub fn add(&mut self, server: &str, time: Timestamp, is_online: bool) {
        let polls = match self.0.get_mut(server) {
            Some(polls) => polls,
            None => self.0.entry(server.to_owned()).or_default(),
        };
        *polls.entry(time).or_default() |= is_online;
    }

    pub fn send(&self, sink: &mut RowSink) -> std::io::Result<()> {
        for (server, polls) in &self.0 {
            for (&time, _) in polls.iter().filter(|(_, has_players)| !**has_players) {
                sink(server, Row { time, map: None, instance: None, action: Action::Nobody })?;
            }
        }
        Ok(())
    }
}
