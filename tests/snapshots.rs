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

#[test]
fn each_command_prints_what_it_did() {
    let sandbox = small_world();
    let commands = [
        "maps",
        "maps --format json --top 1",
        "maps --format csv",
        "maps --format markdown",
        "map field",
        "never-visited",
        "quiet",
        "busy",
        "expensive",
        "status",
        "export --top 5",
        "recommend",
        "backtest --unload-after 15m",
        "split",
        "audit",
        "compare",
        "check",
    ];
    let dated = commands.map(|command| (command, format!("{command} --to 2026-03-08 --days 8")));
    for (name, command) in dated.into_iter().chain([("lag", "lag --from 2026-03-08".into())]) {
        let ran = sandbox.run(&command);
        let name = name.replace(" --", "-").replace(' ', "-");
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
}
