//! Counts each map's mobs, NPCs and bosses over a tree's script files.

use foldhash::{HashMap, HashSet};
use maplens_summary::{CatalogEntry, MapName};
use walkdir::WalkDir;

use super::folder::Folder;
use super::script::{self, Definition, Thing};
use crate::error::{Fault, InputError};
use crate::report::RowCounts;

#[derive(Clone, Copy, Default)]
struct Counts {
    mobs: u32,
    npcs: u32,
    bosses: u32,
}

#[derive(Default)]
pub struct Census {
    by_map: HashMap<String, Counts>,
    warps: HashSet<String>,
    has_spawns: bool,
    has_npcs: bool,
}

impl Census {
    pub fn take(
        folder: &mut Folder,
        files: &[String],
        rows: &mut RowCounts,
    ) -> Result<Self, InputError> {
        let mut census = Self::default();
        for file in files {
            let (path, text) = (folder.path(file), folder.listed_text(file)?);
            let mut refused = Vec::new();
            script::scan(&text, |line, definition| match definition {
                Ok(definition) => census.add(definition),
                Err(why) => refused.push((line, why)),
            });
            for (line, why) in refused {
                rows.add(&path, line, Err(Fault::Row(why)))?;
            }
        }
        Ok(census)
    }

    /// A tree with no spawns at all, or no NPCs, is a part of one: those figures are unknown.
    pub fn entry_of(&self, map: &MapName) -> CatalogEntry {
        let counts = self.by_map.get(map.key()).copied().unwrap_or_default();
        CatalogEntry {
            mob_count: self.has_spawns.then_some(counts.mobs),
            boss_spawns: self.has_spawns.then_some(counts.bosses),
            npc_count: self.has_npcs.then_some(counts.npcs),
            ..CatalogEntry::default()
        }
    }

    fn add(&mut self, Definition { map, thing }: Definition) {
        let counts = self.by_map.entry(MapName::key_of(map)).or_default();
        match thing {
            Thing::Spawn { mobs, is_boss } => {
                self.has_spawns = true;
                counts.mobs = counts.mobs.saturating_add(mobs);
                counts.bosses += u32::from(is_boss);
            }
            Thing::Warp(name) => _ = self.warps.insert(name.to_owned()),
            Thing::Duplicate(original) if self.warps.contains(original) => {}
            Thing::Npc | Thing::Duplicate(_) => {
                self.has_npcs = true;
                counts.npcs += 1;
            }
        }
    }
}

/// For a tree without script lists: every `.txt` under `npc`, but for the other mode's.
pub fn all_scripts(folder: &Folder) -> Result<Vec<String>, InputError> {
    let (top, mut files) = (folder.path("npc"), Vec::new());
    if !top.is_dir() {
        return Ok(files);
    }
    let entries = WalkDir::new(&top).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != folder.other_mode) {
        let path = entry.map_err(|error| InputError::in_file(&top, error))?.into_path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt")) {
            let name = path.strip_prefix(folder.root).unwrap_or(&path);
            files.push(name.to_string_lossy().into_owned());
        }
    }
    Ok(files)
}
