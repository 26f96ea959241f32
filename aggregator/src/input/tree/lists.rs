//! The maps and script files that a server's configuration enables.

use foldhash::HashMap;
use maplens_summary::MapName;

/// Names in the order in which they were added, each once.
#[derive(Default)]
pub struct List {
    names: HashMap<String, (usize, String)>,
    added: usize,
}

impl List {
    pub fn add(&mut self, name: &str) {
        self.added += 1;
        self.names.entry(key_of(name)).or_insert_with(|| (self.added, name.to_owned()));
    }

    /// Both servers take `all` for every name.
    pub fn remove(&mut self, name: &str) {
        if name.eq_ignore_ascii_case("all") {
            self.names.clear();
        }
        self.names.remove(&key_of(name));
    }

    /// Whether the configuration named any, even if it then removed them.
    pub fn is_stated(&self) -> bool {
        self.added > 0
    }

    pub fn into_names(self) -> Vec<String> {
        let mut names: Vec<_> = self.names.into_values().collect();
        names.sort_unstable();
        names.into_iter().map(|(_, name)| name).collect()
    }
}

fn key_of(name: &str) -> String {
    MapName::key_of(&name.replace('\\', "/"))
}

#[derive(Default)]
pub struct Lists {
    pub maps: List,
    pub scripts: List,
}
