//! The maps and script files that a server's configuration enables.

use foldhash::HashMap;
use maplens_summary::MapName;

use super::folder::Folder;
use crate::InputError;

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

/// Where one kind of server keeps its configuration, and how that is written.
pub struct Dialect {
    pub server_conf: &'static str,
    /// The map list and the operator's overrides, which `server_conf` pulls in if it is there.
    pub maps_conf: &'static str,
    pub local_conf: &'static str,
    pub read_file: fn(&mut Folder, &str, &mut Lists) -> Result<(), InputError>,
}

impl Dialect {
    pub fn is_at(&self, folder: &Folder) -> bool {
        folder.has(self.server_conf) || folder.has(self.maps_conf)
    }

    /// `script_list` is read last, as the server reads it.
    pub fn read(
        &self,
        folder: &mut Folder,
        script_list: Option<&str>,
    ) -> Result<Lists, InputError> {
        let first = if folder.has(self.server_conf) {
            vec![self.server_conf]
        } else {
            vec![self.maps_conf, self.local_conf]
        };
        let mut lists = Lists::default();
        for name in first.into_iter().chain(script_list) {
            (self.read_file)(folder, name, &mut lists)?;
        }
        Ok(lists)
    }
}
