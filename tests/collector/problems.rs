//! `--on-problem`: the operator is told when a problem begins and ends.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::watcher::Watcher;
use crate::sandbox::{Sandbox, assert_figures, assert_says, repository};
use crate::stalls::frames::Server;

/// Appends its stdin to the file `told`.
const RECORDER: &str = "tee -a told";

fn watch(sandbox: &Sandbox, on_problem: &str) -> Watcher {
    Watcher::start_with(sandbox, &sandbox.store.location, "spool", |command| {
        command.args(["--on-problem", on_problem]);
    })
}

/// Waits for the notice with a number, from 0.
fn notice(sandbox: &Sandbox, watcher: &Watcher, number: usize) -> Value {
    watcher.until(|| {
        let told = fs::read_to_string(sandbox.path("told")).ok()?;
        serde_json::from_str(told.lines().nth(number)?).ok()
    })
}

#[test]
fn a_hang_is_told_when_it_begins_then_when_it_ends() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[]);
    let watcher = watch(&sandbox, RECORDER);

    let whole = server.hang(1);
    let began = notice(&sandbox, &watcher, 0);
    let expected =
        json!({"event": "began", "kind": "hung_loop", "world": "default", "server": "map-1"});
    assert_figures(&began, expected);
    assert_eq!(began["stall"]["activity"], "Bank::OnTalk > SELECT SLEEP(?)");

    server.run(&[whole]);
    let expected = json!({"event": "ended", "kind": "hung_loop", "since": began["at"]});
    let ended = notice(&sandbox, &watcher, 1);
    assert_figures(&ended, expected);
    assert_eq!(ended["detail"], "map-1 is no longer hung, after 10 s.");
}

#[test]
fn the_commands_words_reach_it_as_text() {
    let sandbox = Sandbox::new();
    Server::live(&sandbox).hang(1);
    let watcher = watch(&sandbox, "tee told '$HOME; a b'");
    notice(&sandbox, &watcher, 0);
    assert!(sandbox.path("$HOME; a b").exists());
}

#[test]
fn the_command_is_not_given_the_stores_connection_string() {
    let sandbox = Sandbox::new();
    Server::live(&sandbox).hang(1);
    let watcher = watch(&sandbox, r#"sh -c 'echo "[\"$MAPLENS_STORE\"]" > told'"#);
    assert_eq!(notice(&sandbox, &watcher, 0), json!([""]));
}

#[test]
fn a_command_that_fails_is_run_again() {
    let sandbox = Sandbox::new();
    Server::live(&sandbox).hang(1);
    let watcher =
        watch(&sandbox, "sh -c 'if mkdir tried 2>/dev/null; then exit 3; fi; cat > told'");
    assert_eq!(notice(&sandbox, &watcher, 0)["kind"], "hung_loop");
    assert_says(watcher.logged("will be run again")[0]["cause"].as_str().unwrap(), &["3"]);
}

#[test]
fn a_program_that_does_not_exist_is_refused_at_the_start() {
    let refusal = Sandbox::new().fails(2, "collect spool --watch --on-problem ./notfiy");
    assert_says(&refusal, &["no program \"./notfiy\""]);
}

#[cfg(unix)]
#[test]
fn a_script_that_may_not_be_run_is_refused_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write("notify", "#!/bin/sh\n");
    let refusal = sandbox.fails(2, "collect spool --watch --on-problem ./notify");
    assert_says(&refusal, &["no program \"./notify\" that may be run"]);
}

/// The body of one POST, which is answered as Discord does; `None` if nobody has called yet.
fn posted_to(listener: &TcpListener) -> Option<Value> {
    let (socket, _) = listener.accept().ok()?;
    socket.set_nonblocking(false).unwrap();
    let mut request = BufReader::new(&socket);
    let head = request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(head);
    assert_eq!(head[0], "POST /api/webhooks/1/token HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    request.read_exact(&mut body).unwrap();
    (&socket).write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

#[test]
fn the_discord_example_posts_the_problem_to_its_webhook() {
    let sandbox = Sandbox::new();
    let mut server = Server::live(&sandbox);
    server.run(&[server.slow_query(1500)]);
    let webhook = TcpListener::bind("127.0.0.1:0").unwrap();
    webhook.set_nonblocking(true).unwrap();
    let url = format!("http://{}/api/webhooks/1/token", webhook.local_addr().unwrap());
    let script = repository().join("deploy/monitoring/discord.py");
    let watcher = Watcher::start_with(&sandbox, &sandbox.store.location, "spool", |command| {
        command.arg("--on-problem").arg(format!("'{}'", script.display()));
        command.env("DISCORD_WEBHOOK_URL", &url).env("no_proxy", "127.0.0.1");
    });

    let message = watcher.until(|| posted_to(&webhook));
    let content = "🔴 map-1 froze for 1.5 s, with 50 players on: Bank::OnTalk \\> SELECT SLEEP(?) on \
                   prontera (scripts).";
    assert_eq!(message, json!({"content": content, "allowed_mentions": {"parse": []}}));
}
