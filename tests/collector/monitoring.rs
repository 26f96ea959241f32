//! The game's metrics, and the rules and dashboard that read them.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime};

use maplens_probe::{Config, LoopOptions};
use serde_json::{Value, json};

use super::watcher::Watcher;
use crate::sandbox::{Host, Sandbox, repository};
use crate::stalls::frames::Server;

const MS: Duration = Duration::from_millis(1);
const OF_A: &str = r#"world="default",server="a""#;

/// Server `a` has just reported a minute of two loops, each with a 100 ms budget. Its clock is ten
/// minutes ahead, so that it stays live however slowly the test runs. Server `b` crashed long ago.
fn play(sandbox: &Sandbox) -> Host {
    let start = |server, at| Host::start_with(Config::new(sandbox.path("spool"), server), at);
    let now = SystemTime::now();
    let crashed = start("b", now - Duration::from_mins(30));
    crashed.probe.register("cave").enter(99);
    crashed.pass_minutes(5);
    crashed.probe.abandon();

    let host = start("a", now + Duration::from_mins(10));
    let [east, west] = ["east", "west"]
        .map(|name| host.probe.register_loop(name, LoopOptions::with_budget(100 * MS)));
    let maps = [
        (&east, "Haunted \"Mine\"", 60, 0..0),
        (&east, "town", 20, 0..7),
        (&west, "field", 6, 7..9),
        (&west, "shop", 4, 9..10),
    ];
    let maps = maps.map(|(owner, name, tick_ms, players)| {
        let map = host.probe.register(name);
        players.for_each(|player: u64| map.enter(player));
        (owner, map, tick_ms)
    });
    for _ in 0..6 {
        maps.iter().for_each(|(owner, map, ms)| owner.tick_weighted(map, *ms * MS, 100));
        host.clock.advance(Duration::from_secs(10));
        host.probe.flush();
    }
    host
}

#[test]
fn the_games_figures_are_served_without_waiting_for_a_commit() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("spool")).unwrap();
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool --metrics-maps 2");
    watcher.until_metric("collector_store_up", |up| up == 1.0);
    let _host = play(&sandbox);

    let of_a = |name: &str, more: &str| watcher.metric(&format!("{name}{{{OF_A}{more}}}"));
    let near = |found: Option<f64>, expected: f64| {
        assert!((found.unwrap() - expected).abs() < 1e-9, "{found:?} is not {expected}");
    };
    near(of_a("loop_load", r#",loop="east""#), 0.8);
    near(of_a("loop_load", r#",loop="west""#), 0.1);
    assert_eq!((of_a("server_up", ""), of_a("server_players", "")), (Some(1.0), Some(10.0)));
    for (map, players, cores) in
        [(r#"haunted \"mine\""#, 0.0, 0.6), ("town", 7.0, 0.2), ("(other)", 3.0, 0.1)]
    {
        near(of_a("map_players", &format!(r#",map="{map}""#)), players);
        near(of_a("map_cost_cores", &format!(r#",map="{map}""#)), cores);
    }
    assert_eq!(of_a("map_players", r#",map="field""#), None);

    let of_b = |name: &str| watcher.metric(&format!(r#"{name}{{world="default",server="b"}}"#));
    assert_eq!(
        ["server_up", "server_silent", "server_players"].map(of_b),
        [Some(0.0), Some(1.0), None]
    );
    assert_eq!(watcher.metric("collector_frames_total"), Some(0.0));
}

fn of_map_1(watcher: &Watcher, name: &str) -> Option<f64> {
    watcher.metric(&format!(r#"{name}{{world="default",server="map-1",loop=""}}"#))
}

#[test]
fn overruns_are_counted_beyond_the_minute_that_gauges_cover() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[server.slow_query(4000)]);
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    assert_eq!(of_map_1(&watcher, "loop_longest_stall_seconds"), Some(4.0));

    (0..6).for_each(|_| server.run(&[server.slow_query(500)]));
    let names =
        ["overruns_total", "stalls_total", "stalled_seconds_total", "longest_stall_seconds"];
    let found = names.map(|name| of_map_1(&watcher, &format!("loop_{name}")));
    assert_eq!(found, [7.0, 7.0, 7.0, 0.5].map(Some));
}

#[test]
fn a_loop_is_hung_only_until_its_round_ends() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[]);
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    assert_eq!(of_map_1(&watcher, "loop_hung"), Some(0.0));
    let whole = server.hang(66);
    assert_eq!(of_map_1(&watcher, "loop_hung"), Some(1.0));
    server.run(&[whole]);
    assert_eq!(of_map_1(&watcher, "loop_hung"), Some(0.0));
}

/// A real Prometheus, with the shipped rules, that scrapes a collector.
struct Prometheus {
    process: Child,
    url: String,
}

impl Prometheus {
    fn start(sandbox: &Sandbox, watcher: &Watcher) -> Self {
        let config = json!({
            "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
            "rule_files": [repository().join("deploy/monitoring/alerts.yaml")],
            "scrape_configs": [{
                "job_name": "maplens",
                "static_configs": [{"targets": [watcher.logged("serving metrics")[0]["address"]]}],
            }],
        });
        sandbox.write("prometheus.yml", config.to_string());
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut server = Command::new("prometheus");
        server.current_dir(sandbox.path(""));
        server.stderr(File::create(sandbox.path("prometheus.log")).unwrap());
        server.args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"]);
        server.arg(format!("--web.listen-address={address}"));
        Self { process: server.spawn().unwrap(), url: format!("http://{address}") }
    }

    /// `None` if the query finds no series.
    fn ask(&self, query: &str) -> Option<String> {
        let asked = Command::new("promtool").args(["query", "instant", &self.url, query]).output();
        Some(String::from_utf8(asked.unwrap().stdout).unwrap()).filter(|found| found.contains("=>"))
    }
}

impl Drop for Prometheus {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
#[ignore = "needs prometheus and promtool: run .ci/checks/monitoring.sh"]
fn with_prometheus_a_hung_loop_fires_its_rule() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[]);
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    let prometheus = Prometheus::start(&sandbox, &watcher);
    let alert = r#"ALERTS{alertname="MapLoopHung", alertstate="firing", server="map-1"}"#;
    watcher.until(|| prometheus.ask("maplens_loop_hung == 0"));
    assert_eq!(prometheus.ask(alert), None);

    server.hang(1);
    watcher.until(|| prometheus.ask(alert));
}

#[test]
#[ignore = "needs prometheus and promtool: run .ci/checks/monitoring.sh"]
fn with_prometheus_every_panel_or_rule_reads_series_that_exist() {
    let sandbox = Sandbox::new();
    let _host = play(&sandbox);
    Server::live(&sandbox).run(&[]);
    let watcher = Watcher::start(&sandbox, &sandbox.store.location, "spool");
    let prometheus = Prometheus::start(&sandbox, &watcher);

    let shipped =
        |name| fs::read_to_string(repository().join("deploy/monitoring").join(name)).unwrap();
    let rules = shipped("alerts.yaml");
    let dashboard: Value = serde_json::from_str(&shipped("dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter();
    let targets = panels.flat_map(|panel| panel["targets"].as_array().unwrap());
    let words = rules.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let queries: Vec<&str> = targets
        .map(|target| target["expr"].as_str().unwrap())
        .chain(words.filter(|word| word.starts_with("maplens_")))
        .collect();
    assert!(queries.len() >= 20, "{queries:?}");
    for query in queries {
        let query = query.replace("$world", "default").replace("$server", "a|map-1");
        println!("{query}");
        watcher.until(|| prometheus.ask(&query));
    }
}
