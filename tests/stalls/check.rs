//! Stalls and hangs as `check`'s problems.

use chrono::Utc;
use serde_json::{Value, json};

use super::each;
use super::frames::Server;
use crate::sandbox::{Sandbox, assert_says};

fn problems_after(play: impl FnOnce(&mut Server)) -> Value {
    problems_under("", play)
}

fn problems_under(settings: &str, play: impl FnOnce(&mut Server)) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("maplens.toml", settings);
    let mut server = Server::starting_at(&sandbox, Utc::now().timestamp_millis() - 1_800_000);
    // Enough rounds that one more overrun is no problem by itself.
    (0..20).for_each(|_| server.run(&[]));
    play(&mut server);
    sandbox.ok("collect spool");
    let answer: Value = serde_json::from_str(&sandbox.run("check --format json").stdout).unwrap();
    answer["problems"].clone()
}

#[test]
fn a_stall_of_a_second_is_a_problem_that_names_its_cause() {
    let problems = problems_after(|server| server.run(&[server.slow_query(1000)]));
    assert_eq!(each(&problems, "kind"), json!(["stall"]));
    assert_says(problems[0]["detail"].as_str().unwrap(), &["froze for 1 s", "Bank::OnTalk"]);
}

#[test]
fn a_shorter_stall_is_no_problem() {
    assert_eq!(problems_after(|server| server.run(&[server.slow_query(900)])), json!([]));
}

#[test]
fn a_setting_makes_a_shorter_stall_a_problem() {
    let problems =
        problems_under("check.min_stall = '500ms'", |server| server.run(&[server.slow_query(900)]));
    assert_eq!(each(&problems, "kind"), json!(["stall"]));
}

#[test]
fn a_loop_that_blocks_for_ever_is_hung() {
    let problems = problems_after(|server| drop(server.hang(66)));
    assert_eq!(each(&problems, "kind"), json!(["hung_loop"]));
    let detail = problems[0]["detail"].as_str().unwrap();
    assert_says(detail, &["map-1 hung", "50 players", "after 11 min", "SELECT SLEEP(?)"]);
}
