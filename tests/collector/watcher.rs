//! A running `collect --watch`, and its log.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::Sandbox;

pub struct Watcher {
    child: Child,
    log: PathBuf,
}

impl Watcher {
    pub fn start(sandbox: &Sandbox, store: &str, arguments: &str) -> Self {
        Self::start_with(sandbox, store, arguments, |_| {})
    }

    /// `adjust` may add arguments that hold spaces, or to the environment.
    pub fn start_with(
        sandbox: &Sandbox,
        store: &str,
        arguments: &str,
        adjust: impl FnOnce(&mut Command),
    ) -> Self {
        let log = sandbox.path("log");
        let options = "--watch --log-format json --metrics 127.0.0.1:0";
        let mut command = sandbox.command(&format!("collect {options} {arguments}"));
        command.env("MAPLENS_STORE", store).stderr(File::create(&log).unwrap());
        adjust(&mut command);
        let watcher = Self { child: command.spawn().unwrap(), log };
        watcher.until(|| watcher.logged("watching").pop());
        watcher
    }

    /// The log's whole lines whose message holds a text.
    pub fn logged(&self, text: &str) -> Vec<Value> {
        let log = fs::read_to_string(&self.log).unwrap();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let lines = lines.map(|line| serde_json::from_str::<Value>(line).expect(line));
        lines.filter(|line| line["message"].as_str().unwrap().contains(text)).collect()
    }

    #[track_caller]
    pub fn until<T>(&self, mut found: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(started.elapsed() < Duration::from_mins(2), "{:#?}", self.logged(""));
            sleep(Duration::from_millis(20));
        }
    }

    /// The value of a series, named without `maplens_`.
    pub fn metric(&self, series: &str) -> Option<f64> {
        let served = &self.logged("serving metrics")[0];
        let mut socket = TcpStream::connect(served["address"].as_str().unwrap()).unwrap();
        socket.write_all(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        page.lines().find_map(|line| line.strip_prefix(&format!("maplens_{series} "))?.parse().ok())
    }

    #[track_caller]
    pub fn until_metric(&self, series: &str, holds: impl Fn(f64) -> bool) {
        self.until(|| self.metric(series).filter(|value| holds(*value)));
    }

    /// Sends SIGTERM, and expects a clean end.
    pub fn terminate(&mut self) {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(self.child.wait().unwrap().code(), Some(0), "{:#?}", self.logged(""));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
