//! Stalls, from a spool or a log to every answer that tells of them.

mod activities;
mod check;
pub mod frames;
mod lag;
mod logs;
mod top;

use serde_json::Value;

use crate::sandbox::Sandbox;

const COLUMNS: &str = "time,event,map,player,value,weight,phase,loop,activity";

/// Imports rows of [`COLUMNS`]. A time without a date, such as `20:00:00`, is on 5 January 2026.
fn import(sandbox: &Sandbox, rows: &str) {
    let mut log = format!("{COLUMNS}\n");
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (time, rest) = row.split_once(',').unwrap();
        let date = if time.contains('T') { "" } else { "2026-01-05T" };
        let gaps = ",".repeat(COLUMNS.matches(',').count() - row.matches(',').count());
        log += &format!("{date}{time}Z,{rest}{gaps}\n");
    }
    sandbox.write("events.csv", log);
    sandbox.ok("import events events.csv");
}

fn log(rows: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    import(&sandbox, rows);
    sandbox
}

/// One key's value in each object of a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn verdict(answer: &Value) -> &str {
    answer["verdict"].as_str().unwrap()
}
