//! `collect --watch`.

use std::fs;
use std::process::Command;

use maplens_probe::Config;

use super::proxy::{Fault, Proxy};
use super::recording::RECORDING;
use super::watcher::Watcher;
use crate::sandbox::{Host, Ran, Sandbox, TestStore, assert_says, time};

#[test]
fn watching_needs_an_explicit_store_that_can_be_used() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("collect spool --watch");
    let ran = Ran::from(command.env_remove("MAPLENS_STORE").output().unwrap());
    assert_eq!(ran.code, Some(2));
    assert_says(&ran.stderr, &["--store"]);
    sandbox.ok("db migrate");
    assert_says(&sandbox.fails(1, "collect spool --watch --timezone Asia/Tokyo"), &["UTC"]);
}

#[test]
fn sigterm_commits_what_is_waiting() {
    let sandbox = Sandbox::new();
    RECORDING.write_file(&sandbox, 0, usize::MAX);
    let mut watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    assert_eq!(watcher.logged("watching")[0]["interval_s"], 300.0);
    watcher.until_metric("collector_store_up", |up| up == 1.0);
    RECORDING.write_up_to(&sandbox, 1.0);
    let waiting: usize = RECORDING.files[1..].iter().map(|(_, bytes)| bytes.len()).sum();
    assert_eq!(watcher.metric("collector_backlog_bytes"), Some(waiting as f64));
    watcher.terminate();
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn queries_work_while_it_follows_a_growing_spool_and_waits_for_a_missing_one() {
    let sandbox = Sandbox::new();
    let mut watcher =
        Watcher::start(&sandbox, &sandbox.store.location, "spool absent --interval 100ms");
    let mut minutes = 0.0;
    for share in [0.3, 0.6, 1.0] {
        RECORDING.write_up_to(&sandbox, share);
        watcher.until_metric("collector_backlog_bytes", |bytes| bytes == 0.0);
        let observed = sandbox.json("maps")["window"]["observed_minutes"].as_f64().unwrap();
        assert!(observed > std::mem::replace(&mut minutes, observed));
    }
    RECORDING.assert_stored(&sandbox);
    watcher.terminate();
    assert_eq!(watcher.logged("cannot read the spool absent").len(), 1);
}

#[test]
fn a_probes_drops_are_served_under_its_servers_name() {
    let sandbox = Sandbox::new();
    let config = Config::new(sandbox.path("spool"), r#"map "1""#).max_maps(1);
    let host = Host::start_with(config, time("2026-06-01T10:00:00Z"));
    let _maps = ["a", "b", "c"].map(|name| host.probe.register(name));
    host.pass_minutes(5);
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    watcher.until_metric(r#"probe_dropped_maps_total{server="map \"1\""}"#, |maps| maps == 2.0);
    assert_eq!(watcher.until(|| watcher.logged("dropped").pop())["maps"], 2);
}

/// Collects half of the recording, and the rest after `fail` and twenty tries later `mend`.
fn outlast(sandbox: &Sandbox, store: &str, fail: impl FnOnce(), mend: impl FnOnce()) {
    RECORDING.write_up_to(sandbox, 0.5);
    let mut watcher = Watcher::start(sandbox, store, "spool --interval 20ms");
    watcher.until_metric("collector_backlog_bytes", |bytes| bytes == 0.0);
    fail();
    watcher.until_metric("collector_store_up", |up| up == 0.0);
    RECORDING.write_up_to(sandbox, 1.0);
    watcher.until_metric("collector_store_failures_total", |failures| failures >= 20.0);
    assert!(watcher.metric("collector_backlog_bytes") > Some(0.0));
    assert!(watcher.metric("collector_lag_seconds") > Some(0.3));
    mend();
    watcher.until_metric("collector_backlog_bytes", |bytes| bytes == 0.0);
    watcher.terminate();
    assert!((1..=3).contains(&watcher.logged("the store failed").len()));
    assert_eq!(watcher.logged("the store is back").len(), 1);
    RECORDING.assert_stored(sandbox);
}

#[test]
fn it_outlasts_a_file_that_cannot_be_opened_and_logs_a_few_lines() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("disk/store.duckdb"));
    let link = |target: &str| {
        std::os::unix::fs::symlink(target, sandbox.path("new-link")).unwrap();
        fs::rename(sandbox.path("new-link"), sandbox.path("disk")).unwrap();
    };
    fs::create_dir(sandbox.path("mounted")).unwrap();
    sandbox.write("broken", "");
    link("mounted");
    outlast(&sandbox, &sandbox.store.location, || link("broken"), || link("mounted"));
}

/// With `MAPLENS_TEST_SQLSERVER_RESTART`, a shell command, the server itself is restarted under
/// the collector too. Run the test alone then.
#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_it_outlasts_a_server_that_is_down_and_logs_a_few_lines() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    let proxy = Proxy::to(&sandbox.store);
    let fail = || {
        proxy.set(Fault::Down);
        if let Ok(restart) = std::env::var("MAPLENS_TEST_SQLSERVER_RESTART") {
            assert!(Command::new("sh").args(["-c", &restart]).status().unwrap().success());
        }
    };
    outlast(&sandbox, &proxy.location, fail, || proxy.set(Fault::None));
}
