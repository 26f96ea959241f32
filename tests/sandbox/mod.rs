//! A folder and a store of a test's own, and the binary pointed at them.

mod host;
mod store;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

pub use host::{Host, time};
use serde_json::Value;
pub use store::TestStore;
use tempfile::TempDir;

pub struct Sandbox {
    pub store: TestStore,
    folder: TempDir,
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: TestStore::new(folder.path()), folder }
    }

    /// A sandbox whose store holds an event log, given without its header.
    pub fn with_events(rows: &str) -> Self {
        let sandbox = Self::new();
        sandbox.import_events(rows);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes an event log. Rows may be indented, and may leave out their last cells.
    pub fn write_events(&self, name: &str, rows: &str) {
        let mut log = "time,server,event,map,player,value,instance,weight\n".to_owned();
        for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
            log +=
                &format!("{row}{}\n", ",".repeat(7_usize.saturating_sub(row.matches(',').count())));
        }
        self.write(name, log);
    }

    pub fn import_events(&self, rows: &str) -> Ran {
        self.write_events("events.csv", rows);
        self.ok("import events events.csv")
    }

    /// The binary, in the sandbox's folder, on its store. `words` is split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_maplens"));
        command.current_dir(self.folder.path()).args(words.split_whitespace());
        command.env("MAPLENS_STORE", &self.store.location).env_remove("MAPLENS_PLAYER_KEY");
        // The default for a server is in the user's own settings.
        match TestStore::server() {
            Some(_) => command.env("MAPLENS_KEY_FILE", self.path("maplens-player.key")),
            None => command.env_remove("MAPLENS_KEY_FILE"),
        };
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(words).output().unwrap().into()
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, words: &str) -> Ran {
        let ran = self.run(words);
        assert_eq!(ran.code, Some(0), "maplens {words}: {}", ran.stderr);
        ran
    }

    /// Runs a command that must exit with a code, and gives its stderr.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) -> String {
        let ran = self.run(words);
        assert_eq!(ran.code, Some(code), "maplens {words}: {}", ran.stderr);
        ran.stderr
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{words} --format json")).stdout).unwrap()
    }
}

/// The entry for a map in an answer's `maps`.
#[track_caller]
pub fn map<'a>(answer: &'a Value, name: &str) -> &'a Value {
    let found = answer["maps"].as_array().unwrap().iter().find(|map| map["map"] == name);
    found.unwrap_or_else(|| panic!("no map {name:?} in {answer:#}"))
}

/// The names in a list of maps.
#[track_caller]
pub fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|map| map["map"].as_str().unwrap()).collect()
}

/// Asserts that each text is in a message.
#[track_caller]
pub fn assert_says(message: &str, texts: &[&str]) {
    for text in texts {
        assert!(message.contains(text), "{text:?} is not in: {message}");
    }
}

/// Asserts that an object has the expected keys' values, whatever else it has.
#[track_caller]
pub fn assert_figures(found: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(key), Some(value), "{key} of {found:#}");
    }
}

/// The root of the checkout.
pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}
