//! Writes a file and reads it back.

use std::io::Write;
use std::time::Duration;

use chrono_tz::Tz;
use flate2::Compression;
use flate2::write::GzEncoder;
use maplens_input::{Action, MapTable, Row};
use maplens_input::{Field, FileForm, HistoryKind, ReadOptions, ReadReport, read_history};
use maplens_spool::PlayerKey;
use maplens_summary::{Calendar, Timestamp};

pub const POLLS: &str = include_str!("../../../../sample-data/files/polls.csv");
pub const EVENTS: &str = include_str!("../../../../sample-data/files/events.csv");

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub time: Timestamp,
    pub server: String,
    pub map: Option<String>,
    pub instance: Option<u64>,
    pub action: Action,
}

#[derive(Debug)]
pub struct Reading {
    pub facts: Vec<Fact>,
    pub report: ReadReport,
    pub map_count: usize,
}

impl Reading {
    pub fn notes(&self) -> String {
        self.report.notes.join("\n")
    }

    pub fn maps(self) -> Vec<String> {
        self.facts.into_iter().filter_map(|fact| fact.map).collect()
    }

    pub fn actions(self) -> Vec<Action> {
        self.facts.into_iter().map(|fact| fact.action).collect()
    }
}

pub fn options() -> ReadOptions {
    ReadOptions {
        form: FileForm::default(),
        input_zone: None,
        rows_are_moves: false,
        kill_value: None,
        ignored_players: Vec::new(),
        calendar: Calendar(Tz::UTC),
        player_key: PlayerKey::default(),
        time_format: None,
        interval: Some(Duration::from_mins(10)),
        skip_bad_rows: false,
        default_server: Some("main".into()),
    }
}

/// The options of a flag such as `--map-column`.
pub fn naming(field: Field, heading: &str) -> ReadOptions {
    let named_columns = vec![(field, heading.to_owned())];
    ReadOptions { form: FileForm { named_columns, ..FileForm::default() }, ..options() }
}

pub fn skipping() -> ReadOptions {
    ReadOptions { skip_bad_rows: true, ..options() }
}

pub fn polls(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, String> {
    history(HistoryKind::Presence, bytes, options)
}

pub fn events(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, String> {
    history(HistoryKind::Events, bytes, options)
}

pub fn history(
    kind: HistoryKind,
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> Result<Reading, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("their.file");
    std::fs::write(&path, bytes).unwrap();
    let mut maps = MapTable::default();
    let mut rows = Vec::new();
    let report = read_history(kind, &path, options, &mut maps, &(), &mut |server, row| {
        rows.push((server.to_owned(), row));
        Ok(())
    });
    let facts = rows.into_iter().map(|(server, Row { time, map, instance, action })| {
        let map = map.map(|map| maps.name(map).spelling().to_owned());
        Fact { time, server, map, instance, action }
    });
    let report = report.map_err(|error| error.to_string())?;
    Ok(Reading { facts: facts.collect(), report, map_count: maps.count() })
}

pub fn at(time: &str) -> Timestamp {
    chrono::DateTime::parse_from_rfc3339(time).unwrap().into()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
