//! Athena.NET's `world_partitions.json`.
//!
//! A map is in a partition if an `includeMaps` pattern matches it and no `excludeMaps` pattern does.
//! Order gives no priority, and the server throws unless each map is in exactly one.
//!
//! The plan comes from what the servers reported; the file only receives its moves. A file in which
//! a hosted map matches no partition, or several, is refused.
//!
//! A moved map goes to the partition named after its new loop or server, else to one that holds
//! only maps of that, else to a new one. It is added by name, and taken out of its old partition by
//! name or by an exclusion. Other keys are kept, also those beside the partitions.
//! `--partitions-out` may name the same file, or `-` for stdout.
//!
//! If the receiving partition excludes the map by a wildcard such as `prt_fild*`, that wildcard
//! becomes a longer list of patterns that cover the same names but this one. So every other map
//! keeps its partition, even one that maplens has never seen, provided that its name is made of
//! ASCII letters, digits, `_-@` and characters of known names.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::MapName;
use serde_json::{Map, Value};

use super::Split;
use crate::core::{History, Loads, Reading};

const INCLUDE: &str = "includeMaps";
const EXCLUDE: &str = "excludeMaps";
/// What map names are made of, besides the characters of those that are known.
const NAME_CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789_-@";

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PartitionError(String);

fn fail<T>(message: String) -> Result<T, PartitionError> {
    Err(PartitionError(message))
}

#[derive(Clone, Debug, Default)]
struct Partition {
    name: String,
    include: Vec<String>,
    exclude: Vec<String>,
    /// As read, so that other keys and their order are kept.
    fields: Map<String, Value>,
}

#[derive(Clone, Debug)]
pub struct Partitions {
    partitions: Vec<Partition>,
    /// As read, so that the keys beside the partitions, and the order of all, are kept.
    document: Map<String, Value>,
}

/// Other settings may stand beside the partitions. A misspelt partition must not pass for one.
fn is_partition(fields: &Map<String, Value>) -> bool {
    fields.is_empty()
        || fields
            .keys()
            .map(|key| key.to_lowercase())
            .any(|key| key.contains("clude") || key.contains("maps"))
}

fn prefix_of(pattern: &str) -> Option<String> {
    pattern.trim().strip_suffix('*').map(str::to_lowercase)
}

fn matches(pattern: &str, key: &str) -> bool {
    prefix_of(pattern)
        .map_or_else(|| MapName::key_of(pattern) == key, |start| key.starts_with(&start))
}

/// Patterns for the names that start with a prefix, all but one. The format has no way to say
/// "except" inside an exclusion, and a list of known maps would miss any that were never reported.
fn all_but(prefix: &str, key: &str, alphabet: &BTreeSet<char>) -> Vec<String> {
    let mut patterns = Vec::new();
    for end in (prefix.len()..=key.len()).filter(|end| key.is_char_boundary(*end)) {
        let stem = &key[..end];
        let next = key[end..].chars().next();
        if next.is_some() && !stem.is_empty() {
            patterns.push(stem.to_owned());
        }
        let others = alphabet.iter().filter(|letter| Some(**letter) != next);
        patterns.extend(others.map(|letter| format!("{stem}{letter}*")));
    }
    patterns
}

impl Partition {
    fn parse(name: String, fields: Map<String, Value>) -> Result<Self, PartitionError> {
        let list = |wanted: &str| {
            let found = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
            let value = found.map_or(Value::Null, |(_, value)| value.clone());
            serde_json::from_value::<Option<Vec<String>>>(value)
                .or_else(|_| fail(format!("{wanted} of partition {name:?} is not a list of text")))
        };
        let Some(include) = list(INCLUDE)? else {
            return fail(format!("partition {name:?} has no {INCLUDE}"));
        };
        let exclude = list(EXCLUDE)?.unwrap_or_default();
        let is_wrong = |pattern: &&String| {
            pattern.trim().is_empty()
                || prefix_of(pattern).as_ref().unwrap_or(pattern).contains('*')
        };
        if let Some(pattern) = include.iter().chain(&exclude).find(is_wrong) {
            return fail(format!(
                "partition {name:?} has the pattern {pattern:?}; expected a name, *, or a name \
                 with a final *"
            ));
        }
        Ok(Self { name, include, exclude, fields })
    }

    fn holds(&self, key: &str) -> bool {
        let any = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, key));
        any(&self.include) && !any(&self.exclude)
    }

    fn give_up(&mut self, key: &str) {
        let is_name = |pattern: &String| prefix_of(pattern).is_none() && matches(pattern, key);
        // A partition that includes nothing might be refused.
        if !self.include.iter().all(is_name) {
            self.include.retain(|pattern| !is_name(pattern));
        }
        if self.holds(key) {
            self.exclude.push(key.to_owned());
        }
    }

    fn take(&mut self, key: &str, alphabet: &BTreeSet<char>) {
        let narrowed = |pattern: String| match (matches(&pattern, key), prefix_of(&pattern)) {
            (false, _) => vec![pattern],
            (true, None) => Vec::new(),
            (true, Some(prefix)) => all_but(&prefix, key, alphabet),
        };
        self.exclude = self.exclude.drain(..).flat_map(narrowed).collect();
        if !self.holds(key) {
            self.include.push(key.to_owned());
        }
    }

    fn to_json(&self) -> Value {
        let mut fields = self.fields.clone();
        for (wanted, patterns) in [(INCLUDE, &self.include), (EXCLUDE, &self.exclude)] {
            let key = fields.keys().find(|key| key.eq_ignore_ascii_case(wanted)).cloned();
            if key.is_some() || !patterns.is_empty() {
                fields.insert(key.unwrap_or_else(|| wanted.to_owned()), patterns.clone().into());
            }
        }
        fields.into()
    }
}

impl Partitions {
    pub fn parse(text: &str) -> Result<Self, PartitionError> {
        let document = match serde_json::from_str(text) {
            Ok(Value::Object(document)) => document,
            Ok(_) => Map::new(),
            Err(error) => return fail(format!("it is not JSON: {error}")),
        };
        let partitions = document.iter().filter_map(|(name, value)| {
            let fields = value.as_object().filter(|fields| is_partition(fields))?;
            Some(Partition::parse(name.clone(), fields.clone()))
        });
        let partitions = partitions.collect::<Result<Vec<_>, _>>()?;
        if partitions.is_empty() {
            return fail(format!(
                "expected an object with a key for each partition, and {INCLUDE} in each"
            ));
        }
        Ok(Self { partitions, document })
    }

    pub fn names(&self) -> Vec<String> {
        self.document.keys().cloned().collect()
    }

    pub fn to_text(&self) -> String {
        let partitions = self.partitions.iter().map(|part| (part.name.clone(), part.to_json()));
        format!(
            "{:#}\n",
            Value::Object(self.document.clone().into_iter().chain(partitions).collect())
        )
    }

    fn holder(&self, key: &str) -> Result<usize, PartitionError> {
        let holders: Vec<usize> =
            (0..self.partitions.len()).filter(|at| self.partitions[*at].holds(key)).collect();
        let names: Vec<&str> = holders.iter().map(|at| &*self.partitions[*at].name).collect();
        match holders[..] {
            [only] => Ok(only),
            [] => fail(format!("map {key:?} matches no partition; each must match exactly one")),
            _ => fail(format!(
                "map {key:?} matches the partitions {}; each must match exactly one",
                names.join(" and ")
            )),
        }
    }

    /// Makes a plan's moves, once it is checked that each map that a server has is in exactly one
    /// partition. A map's aliases move with it.
    pub fn apply(&mut self, split: &Split) -> Result<(), PartitionError> {
        let Reading { scope, history, loads, .. } = &*split.reading;
        let stored: BTreeMap<&str, usize> =
            scope.stored().map(|(map, at)| (map.key(), at)).collect();
        let mut alphabet: BTreeSet<char> = NAME_CHARACTERS.chars().collect();
        let mut members = BTreeMap::<usize, Vec<&str>>::new();
        for (key, index) in stored {
            alphabet.extend(key.chars().filter(|letter| *letter != '*'));
            let map = &history.maps[index];
            if !map.hosts.is_empty() && !map.facts.is_template {
                self.holder(key)?;
            }
            members.entry(index).or_default().push(key);
        }
        let mut targets = BTreeMap::new();
        for step in &split.moves {
            if !targets.contains_key(&step.to) {
                targets.insert(&step.to, self.partition_for(&step.to, history, loads));
            }
        }
        for step in &split.moves {
            let index = history.index_of(&MapName::key_of(&step.map));
            for key in index.and_then(|index| members.get(&index)).into_iter().flatten() {
                if key.contains('*') {
                    return fail(format!("no pattern can name the map {key:?}, which holds a *"));
                }
                for (index, partition) in self.partitions.iter_mut().enumerate() {
                    if index == targets[&step.to] {
                        partition.take(key, &alphabet);
                    } else {
                        partition.give_up(key);
                    }
                }
            }
        }
        Ok(())
    }

    /// A server's partition: the one of its name or its loop's, else the one with most maps among
    /// those that hold no other's, else a new one.
    fn partition_for(&mut self, server: &str, history: &History, loads: &Loads) -> usize {
        let of_loop = loads
            .loops
            .iter()
            .find(|found| found.label == server)
            .and_then(|found| found.name.as_deref());
        let name = of_loop.unwrap_or(server);
        let named =
            self.partitions.iter().position(|partition| partition.name.eq_ignore_ascii_case(name));
        let found = named.or_else(|| {
            let mut counts = vec![(0, 0); self.partitions.len()];
            for (map, hostings) in loads.hostings() {
                let (owner, _) = hostings[0];
                if let Ok(holder) = self.holder(history.maps[map].name.key()) {
                    let (own, others) = &mut counts[holder];
                    *if loads.loops[owner].label == server { own } else { others } += 1;
                }
            }
            let its_own = (0..counts.len()).filter(|at| matches!(counts[*at], (1.., 0)));
            its_own.max_by_key(|at| counts[*at].0)
        });
        found.unwrap_or_else(|| {
            self.partitions.push(Partition { name: name.to_owned(), ..Partition::default() });
            self.partitions.len() - 1
        })
    }
}
