//! Output appears whole or not at all, and never in place of something precious.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::sandbox::{Ran, Sandbox, assert_says};

const PARTITIONS: &str = r#"{"a": {"includeMaps": ["*"]}}"#;

fn world() -> Sandbox {
    let rows = (0..40).map(|map| format!("2026-03-01T10:00:00Z,a,tick,map{map},,2000,,9000\n"));
    Sandbox::with_events(&(rows.collect::<String>() + "2026-03-01T11:00:00Z,a,stop"))
}

fn files(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("")).unwrap().count()
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
    let sandbox = world();
    sandbox.ok("recommend --out policy.json");
    let old = fs::read(sandbox.path("policy.json")).unwrap();
    let before = files(&sandbox);
    // A limit on the size of files stands in for a full disk.
    let script = r#"trap "" XFSZ; ulimit -f 4; exec "$0" recommend --previous policy.json --out policy.json"#;
    let mut limited = Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_maplens")]).current_dir(sandbox.path(""));
    let ran = Ran::from(limited.env("MAPLENS_STORE", &sandbox.store.location).output().unwrap());
    assert_eq!(ran.code, Some(1));
    assert_says(&ran.stderr, &["cannot write policy.json"]);
    assert_eq!((fs::read(sandbox.path("policy.json")).unwrap(), files(&sandbox)), (old, before));
}

#[test]
fn a_replaced_file_keeps_its_mode_and_the_link_to_it() {
    let sandbox = world();
    sandbox.write("real.csv", "old");
    fs::set_permissions(sandbox.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", sandbox.path("link.csv")).unwrap();
    sandbox.ok("maps --out link.csv");
    assert!(sandbox.path("link.csv").is_symlink());
    assert_says(&fs::read_to_string(sandbox.path("real.csv")).unwrap(), &["map39"]);
    assert_eq!(fs::metadata(sandbox.path("real.csv")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_dash_is_stdout() {
    let sandbox = world();
    for question in ["maps", "export --format csv", "recommend --format json", "split", "lag"] {
        let plain = sandbox.ok(question).stdout;
        assert_eq!(sandbox.ok(&format!("{question} --out -")).stdout, plain);
    }
    sandbox.fails(2, "demo --out -");
    assert!(!sandbox.path("-").exists());
}

#[test]
fn devices_are_written_to() {
    let sandbox = world();
    for question in ["maps", "export --format csv", "recommend --format json", "split", "lag"] {
        let plain = sandbox.ok(question).stdout;
        assert_eq!(sandbox.ok(&format!("{question} --out /dev/stdout")).stdout, plain);
    }
    sandbox.ok("report --out /dev/null");
}

#[test]
fn inputs_settings_or_stores_are_never_overwritten() {
    let sandbox = world();
    sandbox.ok("import events events.csv --store other.duckdb");
    sandbox.ok("recommend --out policy.json");
    sandbox.write("p.json", PARTITIONS);
    sandbox.write("maplens.toml", "tick_threads = 1");
    fs::hard_link(sandbox.path("policy.json"), sandbox.path("twin.json")).unwrap();
    let refused = [
        ("split --partitions p.json --out", "p.json", "own input"),
        ("backtest --policy policy.json --out", "twin.json", "own input"),
        ("recommend --previous policy.json --format csv --out", "policy.json", "own input"),
        ("split --partitions p.json --partitions-out", "other.duckdb", "a store"),
        ("report --out", "other.duckdb", "a store"),
        ("export --out", "maplens.toml", "the settings file"),
    ];
    for (command, file, cause) in refused {
        let old = fs::read(sandbox.path(file)).unwrap();
        assert_says(&sandbox.fails(2, &format!("{command} ./{file}")), &[cause]);
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), old, "{command}");
    }
    sandbox.fails(2, "split --partitions p.json --partitions-out new.json --out ./new.json");
}

#[test]
fn a_file_may_be_updated_from_itself() {
    let sandbox = world();
    sandbox.ok("recommend --out policy.json");
    sandbox.write("p.json", PARTITIONS);
    sandbox.ok("recommend --previous policy.json --out policy.json");
    sandbox.ok("split --partitions p.json --partitions-out p.json");
    assert_says(&fs::read_to_string(sandbox.path("p.json")).unwrap(), &["new-1"]);
}

#[test]
fn settings_policies_and_partitions_are_read_in_utf_16_and_refused_when_huge() {
    let sandbox = world();
    let files = [
        ("recommend --config", "[pins]\r\nmap1 = 'Lazy'\r\n"),
        ("backtest --policy", r#"{"maps": [{"map": "map1", "unload_after_s": 60}]}"#),
        ("split --partitions", PARTITIONS),
    ];
    for (command, text) in files {
        sandbox.write("plain", text);
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        sandbox.write("wide", Vec::from_iter(units.flat_map(u16::to_le_bytes)));
        assert_eq!(
            sandbox.json(&format!("{command} wide")),
            sandbox.json(&format!("{command} plain"))
        );
        fs::File::create(sandbox.path("huge")).unwrap().set_len(2 << 30).unwrap();
        assert_says(&sandbox.fails(1, &format!("{command} huge")), &["huge", "limit"]);
    }
}

#[test]
fn csv_on_a_terminal_cannot_steer_it() {
    let sandbox = Sandbox::with_events("2026-03-01T10:00:00Z,a,enter,red\u{1b}[31m,ann");
    let command = format!("'{}' maps --format csv", env!("CARGO_BIN_EXE_maplens"));
    let mut script = Command::new("script");
    script.args(["-qec", &command, "/dev/null"]).env("MAPLENS_STORE", &sandbox.store.location);
    let Some(ran) = script.output().ok().map(Ran::from).filter(|_| cfg!(target_os = "linux"))
    else {
        return eprintln!("skipped: this takes util-linux's `script`");
    };
    assert!(ran.stdout.contains("red\\u{1b}[31m") && !ran.stdout.contains('\u{1b}'), "{ran:?}");
}
