//! Reads rAthena's configuration: lines of `key: value`.

use super::folder::Folder;
use super::lists::{Dialect, Lists};
use crate::InputError;

pub const DIALECT: Dialect = Dialect {
    server_conf: "conf/map_athena.conf",
    maps_conf: "conf/maps_athena.conf",
    local_conf: "conf/import/map_conf.txt",
    read_file,
};

fn read_file(folder: &mut Folder, name: &str, lists: &mut Lists) -> Result<(), InputError> {
    folder.import(name, |folder, text| {
        for (key, value) in text.lines().filter_map(setting_of) {
            let is_clear = value.eq_ignore_ascii_case("clear");
            match key.to_ascii_lowercase().as_str() {
                "map" if is_clear => lists.maps.remove("all"),
                "map" => lists.maps.add(value),
                "delmap" => lists.maps.remove(value),
                "npc" if is_clear => lists.scripts.remove("all"),
                "npc" => lists.scripts.add(value),
                "delnpc" => lists.scripts.remove(value),
                "import" => read_file(folder, value, lists)?,
                _ => {}
            }
        }
        Ok(())
    })
}

/// A value ends at a comment or a tab.
fn setting_of(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split("//").next()?.split_once(':')?;
    let value = value.trim_start().split('\t').next()?.trim_end();
    (!value.is_empty()).then_some((key.trim(), value))
}
