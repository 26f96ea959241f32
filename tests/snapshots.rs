//! Each command's whole output on a small world, so that any change to it is seen and read.

use crate::sandbox::Sandbox;

/// A week of one server: a busy town, a field with a nightly visitor, a costly cave, an attic that
/// nobody visits, and a boss that comes back early.
fn small_world() -> Sandbox {
    let mut log = "2026-03-01T00:00:00Z,west,host,attic\n".to_owned();
    for day in 1..=8 {
        let mut row =
            |time: &str, rest: &str| log += &format!("2026-03-0{day}T{time}:00Z,west,{rest}\n");
        row("00:00", "enter,town,ann");
        row("22:00", "leave,town,ann");
        for (enter, leave) in [("20:00", "20:05"), ("20:25", "20:40")] {
            row(enter, "enter,field,bob");
            row(leave, "leave,field,bob");
        }
        let cave = if day > 4 { 60_000 } else { 30_000 };
        for (map, micros) in [("town", 20_000), ("field", 2000), ("cave", cave), ("attic", 100)] {
            row("20:00", &format!("tick,{map},,{micros},,9000"));
        }
        row("20:00", &format!("server_tick,,,{},,9000", cave + 25_000));
    }
    log += "2026-03-03T12:00:00Z,west,boss_kill,cave,dragon,2026-03-03T14:00:00Z
            2026-03-03T12:30:00Z,west,evict,cave
            2026-03-03T13:00:00Z,west,boss_spawn,cave,dragon
            2026-03-08T23:59:00Z,west,stop";
    Sandbox::with_events(&log)
}

/// Compares what a command prints with the file in `tests/snapshots` that has this name.
fn assert_prints(name: &str, command: &str) {
    let ran = small_world().run(command);
    let printed = format!(
        "$ maplens {command}\n{}\n(exit {}; stderr:)\n{}",
        ran.stdout,
        ran.code.unwrap(),
        ran.stderr
    );
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(crate::sandbox::repository().join("tests/snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, printed));
}

/// The same for a question about all the world's days. The file is named after the command.
fn assert_answers(question: &str) {
    let name = question.replace(" --", "-").replace(' ', "-");
    assert_prints(&name, &format!("{question} --to 2026-03-08 --days 8"));
}

#[test]
fn summary() {
    assert_answers("summary");
}

#[test]
fn maps() {
    assert_answers("maps");
}

#[test]
fn maps_as_json() {
    assert_answers("maps --format json --top 1");
}

#[test]
fn maps_as_csv() {
    assert_answers("maps --format csv");
}

#[test]
fn maps_as_markdown() {
    assert_answers("maps --format markdown");
}

#[test]
fn map() {
    assert_answers("map field --explain");
}

#[test]
fn players() {
    assert_answers("players");
}

#[test]
fn never_visited() {
    assert_answers("never-visited");
}

#[test]
fn quiet() {
    assert_answers("quiet");
}

#[test]
fn busy() {
    assert_answers("busy");
}

#[test]
fn expensive() {
    assert_answers("expensive");
}

#[test]
fn status() {
    assert_answers("status");
}

#[test]
fn export() {
    assert_answers("export --top 5");
}

#[test]
fn recommend() {
    assert_answers("recommend");
}

#[test]
fn recommend_explained() {
    assert_answers("recommend --explain");
}

#[test]
fn outcome() {
    assert_answers("outcome");
}

#[test]
fn backtest() {
    assert_answers("backtest --unload-after 15m");
}

#[test]
fn split() {
    assert_answers("split");
}

#[test]
fn audit() {
    assert_answers("audit");
}

#[test]
fn compare() {
    assert_answers("compare");
}

#[test]
fn check() {
    assert_answers("check");
}

#[test]
fn lag() {
    assert_prints("lag", "lag --from 2026-03-08");
}
