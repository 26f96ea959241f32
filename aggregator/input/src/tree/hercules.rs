//! Reads Hercules' configuration, which is in libconfig's syntax.

use super::folder::Folder;
use super::lists::{Dialect, List, Lists};
use super::scanner::Scanner;
use crate::InputError;

pub const DIALECT: Dialect = Dialect {
    server_conf: "conf/map/map-server.conf",
    maps_conf: "conf/map/maps.conf",
    local_conf: "conf/import/map-server.conf",
    read_file,
};

/// A file with what it includes, and then the file that it imports, which overrides it.
fn read_file(folder: &mut Folder, name: &str, lists: &mut Lists) -> Result<(), InputError> {
    folder.import(name, |folder, text| {
        let mut settings = ConfigValues::default();
        settings.read(folder, name, text)?;
        settings.apply("map_list", "map_removed", &mut lists.maps);
        settings.apply("npc_global_list", "npc_removed_list", &mut lists.scripts);
        settings.values_of("import").try_for_each(|import| read_file(folder, import, lists))
    })
}

/// Every string of a file, under the name of the setting that it follows. The lists that matter
/// have names of their own and hold only strings, so the nesting of groups can be passed over.
#[derive(Default)]
struct ConfigValues {
    name: String,
    values: Vec<(String, String)>,
}

impl ConfigValues {
    fn read(&mut self, folder: &mut Folder, file: &str, text: &str) -> Result<(), InputError> {
        let mut scanner = Scanner::new(text);
        let mut is_include = false;
        while let Some(next) = scanner.skip_blanks() {
            let is_word = |char: char| char.is_ascii_alphanumeric() || "@_-".contains(char);
            if next == '#' {
                scanner.take_line();
            } else if next == '"' {
                let Some(value) = scanner.take_string() else {
                    let cause = "a string is not closed";
                    return Err(InputError::at_line(&folder.path(file), scanner.line(), cause));
                };
                if std::mem::take(&mut is_include) {
                    folder.import(value, |folder, text| self.read(folder, value, text))?;
                } else if !value.is_empty() {
                    self.values.push((self.name.clone(), value.to_owned()));
                }
            } else if is_word(next) {
                match scanner.take_while(is_word) {
                    "@include" => is_include = true,
                    word => word.clone_into(&mut self.name),
                }
            } else {
                scanner.skip(next.len_utf8());
            }
        }
        Ok(())
    }

    fn values_of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.values.iter().filter(move |(owner, _)| owner == name).map(|(_, value)| value.as_str())
    }

    /// Within a file, a removal wins wherever it stands.
    fn apply(&self, added: &str, removed: &str, list: &mut List) {
        self.values_of(added).for_each(|name| list.add(name));
        self.values_of(removed).for_each(|name| list.remove(name));
    }
}
