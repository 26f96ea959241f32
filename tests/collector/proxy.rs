//! A loopback proxy in front of the test server, which can break a connection at a chosen point.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::sandbox::TestStore;

/// All but the first two wait for a transaction that writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    /// No connection gets through.
    Down,
    CutAmongTheRows,
    /// Nothing more gets through, and nobody is told.
    SilenceAmongTheRows,
    CutBeforeCommit,
    /// The commit is sent, and the line is cut without waiting.
    CutDuringCommit,
    /// The commit is done, and its answer is lost.
    CutAfterCommit,
}

pub struct Proxy {
    /// The store, by way of the proxy.
    pub location: String,
    fault: Arc<Mutex<Fault>>,
}

impl Proxy {
    pub fn to(store: &TestStore) -> Self {
        let shown = store.parsed().to_string();
        let server = shown["Server=".len()..].split(';').next().unwrap().replace(',', ":");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let fault = Arc::new(Mutex::new(Fault::None));
        let shared = Arc::clone(&fault);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let fault = *shared.lock().unwrap();
                if fault != Fault::Down
                    && let Ok(server) = TcpStream::connect(&server)
                {
                    thread::spawn(move || relay(&client, &server, fault));
                }
            }
        });
        // Only the login is encrypted, so that the statements can be seen.
        let options = "Encrypt=False;TrustServerCertificate=True";
        Self { location: format!("{};Server=127.0.0.1,{port};{options}", store.location), fault }
    }

    /// Holds for the connections made from now on.
    pub fn set(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }
}

fn holds(bytes: &[u8], text: &str) -> bool {
    let wanted: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

fn relay(client: &TcpStream, server: &TcpStream, fault: Fault) {
    let lose_the_answer = AtomicBool::new(false);
    let mut is_writing = false;
    let mut is_silent = false;
    let requests = |bytes: &[u8], mut server: &TcpStream| {
        let is_commit = is_writing && holds(bytes, "COMMIT");
        match fault {
            Fault::CutAmongTheRows if is_writing => {
                let _ = server.write_all(&bytes[..bytes.len() / 2]);
                return false;
            }
            Fault::SilenceAmongTheRows => is_silent |= is_writing,
            Fault::CutBeforeCommit if is_commit => return false,
            Fault::CutAfterCommit => lose_the_answer.store(is_commit, SeqCst),
            _ => {}
        }
        is_writing |= holds(bytes, "INSERT BULK maplens.map_days");
        let is_sent = is_silent || server.write_all(bytes).is_ok();
        is_sent && !(is_commit && fault == Fault::CutDuringCommit)
    };
    let answers = |bytes: &[u8], mut client: &TcpStream| {
        !lose_the_answer.load(SeqCst) && client.write_all(bytes).is_ok()
    };
    thread::scope(|threads| {
        threads.spawn(|| pump(server, client, answers));
        pump(client, server, requests);
    });
}

/// Hands what arrives to `pass_on` until that gives false, and then cuts both lines.
fn pump(mut from: &TcpStream, to: &TcpStream, mut pass_on: impl FnMut(&[u8], &TcpStream) -> bool) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 1 << 16];
    while let Ok(len @ 1..) = from.read(&mut buffer) {
        if !pass_on(&buffer[..len], to) {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
