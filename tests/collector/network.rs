//! Connections to SQL Server that fail.

use std::net::TcpListener;

use super::proxy::{Fault, Proxy};
use super::recording::RECORDING;
use crate::sandbox::{Ran, Sandbox, TestStore, assert_says};

fn collect_through(sandbox: &Sandbox, store: &str) -> Ran {
    sandbox.command("collect spool").env("MAPLENS_STORE", store).output().unwrap().into()
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_a_connection_cut_before_during_or_after_a_commit_changes_no_total() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    sandbox.ok("db migrate");
    let proxy = Proxy::to(&sandbox.store);
    let faults = [
        (Fault::CutAmongTheRows, Some(false)),
        (Fault::SilenceAmongTheRows, Some(false)),
        (Fault::CutBeforeCommit, Some(false)),
        (Fault::CutAfterCommit, Some(true)),
        (Fault::CutDuringCommit, None),
    ];
    for (step, (fault, is_committed)) in (1..).zip(faults) {
        RECORDING.write_up_to(&sandbox, f64::from(step) / 5.0);
        proxy.set(fault);
        let ran = collect_through(&sandbox, &format!("{};Command Timeout=10", proxy.location));
        if let Some(is_committed) = is_committed {
            assert_eq!(ran.code, Some(1), "{fault:?}: {}", ran.stderr);
            let again = sandbox.ok("collect spool").stderr;
            assert_eq!(again.contains("Collected 0 frames"), is_committed, "{fault:?}: {again}");
        }
    }
    sandbox.ok("collect spool");
    RECORDING.assert_stored(&sandbox);
}

/// The test server's certificate is taken to be self-signed, as a new server's is.
#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_a_certificate_is_verified_unless_the_string_says_otherwise() {
    let sandbox = Sandbox::new();
    let store = TestStore::sql_server();
    RECORDING.write_up_to(&sandbox, 1.0);
    let with = |options| collect_through(&sandbox, &format!("{};{options}", store.location));
    let verifying = with("Encrypt=Mandatory;TrustServerCertificate=False");
    assert_says(
        &verifying.stderr,
        &["certificate was rejected", "ServerCertificate=FILE", "TrustServerCertificate=True"],
    );
    assert_eq!(with("Encrypt=Strict;TrustServerCertificate=True").code, Some(1));
    assert_eq!(with("Encrypt=True;TrustServerCertificate=True").code, Some(0));
    assert_eq!(with("Encrypt=Optional;TrustServerCertificate=False").code, Some(0));
    let refused = with("Password=hunter2");
    assert_says(&refused.stderr, &["cannot connect to Server="]);
    assert!(!refused.stderr.contains("hunter2"));
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER and MAPLENS_TEST_SQLSERVER_CERTIFICATE"]
fn a_server_is_trusted_by_the_certificate_that_the_string_pins() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::sql_server();
    RECORDING.write_up_to(&sandbox, 1.0);
    let file = std::env::var("MAPLENS_TEST_SQLSERVER_CERTIFICATE").unwrap();
    let pinning = |file: &str| {
        let options = format!("TrustServerCertificate=False;ServerCertificate={file}");
        collect_through(&sandbox, &format!("{};{options}", sandbox.store.location))
    };
    assert_says(&pinning("missing.pem").stderr, &["ServerCertificate", "cannot be read"]);
    // Another certificate: the same but for some bytes of its signature.
    let pem = std::fs::read_to_string(&file).unwrap();
    sandbox.write("other.pem", pem.replace(pem.lines().nth_back(2).unwrap(), &"A".repeat(64)));
    assert_says(&pinning("other.pem").stderr, &["not the one that ServerCertificate names"]);
    assert_says(&pinning(&file).stderr, &["Collected"]);
    RECORDING.assert_stored(&sandbox);
}

#[test]
fn a_server_that_never_answers_is_given_up_on_without_showing_the_password() {
    let sandbox = Sandbox::new();
    RECORDING.write_up_to(&sandbox, 1.0);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let store = format!("Server=127.0.0.1,{port};User ID=u;Password=hunter2;Connect Timeout=1");
    let ran = collect_through(&sandbox, &store);
    assert_says(&ran.stderr, &[&format!("127.0.0.1,{port}"), "no answer within 1 s"]);
    assert!(!format!("{ran:?}").contains("hunter2"));
}

#[test]
fn help_does_not_show_a_password_from_the_environment() {
    let sandbox = Sandbox::new();
    let store = "Server=127.0.0.1;User ID=u;Password=hunter2";
    let mut command = sandbox.command("db copy --help");
    command.envs([("MAPLENS_STORE", store), ("MAPLENS_COPY_TO", store)]);
    let help = Ran::from(command.output().unwrap());
    assert_says(&help.stdout, &["MAPLENS_STORE", "MAPLENS_COPY_TO"]);
    assert!(!format!("{help:?}").contains("hunter2"));
}
