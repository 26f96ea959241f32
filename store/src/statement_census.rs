//! Gathers every statement that can be sent to SQL Server, for `.ci/checks/tsql-syntax.sh`.
//!
//! The portable ones are recorded while each operation runs on DuckDB. The sources are then
//! searched for SQL that was not recorded, so that a new statement cannot escape the check.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use chrono_tz::Tz;
use maplens_summary::{
    Batch, Day, MapDayKey, MapName, Naming, Origin, Parts, RunKey, ServerDayKey, Span, Timestamp,
    Window,
};

use crate::backend::sql_server::statements;
use crate::backend::{Access, Backend, DuckDb, OnRow};
use crate::schema::Table;
use crate::schema::views::VIEWS;
use crate::value::Value;
use crate::{Dialect, ImportSource, ImportedPart, KeyFileUse, Removal, Result, Store, World};

type Statements = Arc<Mutex<BTreeSet<String>>>;

struct RecordingBackend(DuckDb, Statements);

impl Backend for RecordingBackend {
    fn dialect(&self) -> Dialect {
        self.0.dialect()
    }

    fn begin(&mut self, access: Access) -> Result<()> {
        self.0.begin(access)
    }

    fn commit(&mut self) -> Result<()> {
        self.0.commit()
    }

    fn rollback(&mut self) -> Result<()> {
        self.0.rollback()
    }

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.1.lock().unwrap().insert(sql.to_owned());
        self.0.execute(sql, parameters)
    }

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], on_row: &mut OnRow<'_>) -> Result<()> {
        self.1.lock().unwrap().insert(sql.to_owned());
        self.0.query(sql, parameters, on_row)
    }

    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()> {
        self.0.insert(table, rows)
    }

    fn has_schema(&mut self) -> Result<bool> {
        self.0.has_schema()
    }
}

fn use_every_operation(world: &mut World<'_>) -> Result<()> {
    let day = Day::default();
    let map = MapName::new("a").unwrap();
    let calendar = world.calendar();
    let run = RunKey { server: "s".into(), origin: Origin::Events, run: 1 };
    let server = run.server.clone();
    let origin = run.origin;
    let content_version = Arc::from("");
    let mut batch = Batch::default();
    batch.maps.entry(map.clone()).or_default();
    batch.registrations.entry(run.clone()).or_default().insert(map.clone(), Naming::default());
    let key = ServerDayKey { day, run, content_version: "".into() };
    batch.server_days.entry(key).or_default().observed.insert(calendar.span_of(day));
    batch.map_days.entry(MapDayKey { day, server, origin, content_version, map }).or_default();
    world.put_player_key(1, &KeyFileUse { salt: 2, fingerprint: 3, path: "key".into() })?;
    world.player_key()?;
    for sequence in 0..2 {
        batch.frames.insert(1, [Span::new(sequence, sequence + 1)].into_iter().collect());
        world.add(batch.clone())?;
    }
    // Enough maps for their day to go into the journal.
    let mut live = Batch { frames: Default::default(), ..batch };
    for number in 0..200 {
        let (key, _) = live.map_days.first_key_value().unwrap();
        let key = MapDayKey { map: MapName::new(&format!("b{number}")).unwrap(), ..key.clone() };
        live.map_days.entry(key).or_default();
    }
    for _ in 0..3 {
        world.add_live(live.clone(), Timestamp(0))?;
    }
    world.publish("s", Timestamp(0))?;
    for bits in 0..16 {
        let [sketches, quarters, lifecycle, transitions] = [1, 2, 4, 8].map(|bit| bits & bit > 0);
        let parts = Parts { sketches, quarters, lifecycle, transitions, ..Parts::NONE };
        for keys in [None, Some(&["town"][..])] {
            world.scan_maps(Window::day(day), parts, keys, |_| Result::<()>::Ok(()))?;
        }
    }
    world.stored_days()?;
    world.server_days()?;
    world.last_visits()?;
    world.boss_events(day)?;
    world.registrations(Window::day(day))?;
    let source = ImportSource { server: "s", origin };
    let part = ImportedPart { day, number: 0 };
    world.add_imported_parts([(source, part, &b""[..])].into_iter())?;
    world.imported_parts()?;
    world.put_source_record(source, Some(b""))?;
    world.source_records()?;
    world.imported_part(source, part)?;
    world.has_imports_during(calendar.span_of(day))?;
    world.runs_without_players()?;
    world.map_process_extent()?;
    world.put_aliases(|map| Some(map.clone()))?;
    world.delete_imported_parts(source, day, -1..=-1)?;
    world.run_at(source, Timestamp(0), day)?;
    world.registered_keys(source, 1, Window::day(day))?;
    world.unregister_from(source, 1, day, &["town"])?;
    world.rename_run(source, 1, 2, day)?;
    let other = ImportSource { origin: Origin::Stays, ..source };
    let mut copy = Batch::default();
    let run = RunKey { server: "s".into(), origin: other.origin, run: 0 };
    copy.server_days.entry(ServerDayKey { day, run, content_version: "".into() }).or_default();
    world.add(copy)?;
    world.last_summarised_day(other)?;
    world.delete_summaries(other, Window::day(day))?;
    world.delete_registrations(source, Window::day(day))?;
    let removal = Removal { origin: Some(Origin::Stays), ..Removal::default() };
    let days = world.days_to_remove(&removal)?;
    world.remove_days(&days)?;
    world.forget_unnamed_maps()
}

/// The SQL in a source file's string literals, each cut at its `{placeholders}`.
fn sql_in(source: &str) -> Vec<Vec<String>> {
    let verbs = ["SELECT ", "DELETE ", "UPDATE ", "INSERT ", "WITH ", "{sql}"];
    let literals = source.split('"').filter(|text| verbs.iter().any(|verb| text.starts_with(verb)));
    let pieces = |literal: &str| {
        let joined: String = literal.split("\\\n").map(str::trim_start).collect();
        joined.split(['{', '}']).step_by(2).map(str::to_owned).collect()
    };
    literals.map(pieces).collect()
}

#[test]
fn the_census_holds_every_statement_in_the_sources() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let recorded = Statements::default();
    let open = |name| {
        let backend = DuckDb::open(&folder.path().join(name), Access::Write)?;
        Store::create_on(Box::new(RecordingBackend(backend, Arc::clone(&recorded))), None)
    };
    let mut store = open("store")?;
    let mut copy = open("copy")?;
    store.write("w", use_every_operation)?;
    store.worlds_without_key_file()?;
    store.copy_to(&mut copy, &["w".into()], &mut |_, _, _| {})?;
    store.write("w", |world| world.prune(Day::default().succ_opt().unwrap()))?;
    let mut recorded = recorded.lock().unwrap().clone();

    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = fs::read_dir(sources.join("world")).unwrap().map(|file| file.unwrap().path());
    let files = files.chain(["store.rs", "info.rs"].map(|name| sources.join(name)));
    let written: Vec<_> = files.flat_map(|f| sql_in(&fs::read_to_string(f).unwrap())).collect();
    assert!(written.len() > 25, "the search found only {}", written.len());
    for pieces in written {
        let is_sent = |sql: &String| pieces.iter().all(|piece| sql.contains(piece));
        assert!(recorded.iter().any(is_sent), "`use_every_operation` never sends {pieces:?}");
    }

    if let Some(path) = std::env::var_os("MAPLENS_TSQL_OUT") {
        for statement in Dialect::DuckDb.schema_statements(Tz::UTC) {
            recorded.remove(&statement);
        }
        let mut batches: Vec<_> = recorded.iter().map(|sql| statements::numbered(sql)).collect();
        batches.extend(statements::all());
        // The script holds the views only as strings, which the parser does not look into.
        batches.extend(VIEWS.map(|(name, query)| format!("CREATE VIEW {name} AS\n{query}")));
        batches.push(Dialect::SqlServer.schema_script(Tz::UTC));
        fs::write(path, batches.join("\nGO\n")).unwrap();
    }
    Ok(())
}
