//! Reads rAthena's configuration: lines of `key: value`.

use super::folder::Folder;
use super::lists::Lists;
use crate::input::InputError;

const SERVER_CONF: &str = "conf/map_athena.conf";
pub const MAPS_CONF: &str = "conf/maps_athena.conf";

pub fn is_at(folder: &Folder) -> bool {
    folder.has(SERVER_CONF) || folder.has(MAPS_CONF)
}

/// `script_list` is read last, as the server reads it.
pub fn read(folder: &mut Folder, script_list: Option<&str>) -> Result<Lists, InputError> {
    let first: &[&str] = if folder.has(SERVER_CONF) {
        &[SERVER_CONF]
    } else {
        &[MAPS_CONF, "conf/import/map_conf.txt"]
    };
    let mut lists = Lists::default();
    for name in first.iter().copied().chain(script_list) {
        read_file(folder, name, &mut lists)?;
    }
    Ok(lists)
}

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
