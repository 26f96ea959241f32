//! Counts each map's mobs, NPCs and bosses over a tree's script files.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use maplens_summary::{CatalogEntry, MapName};
use walkdir::WalkDir;

use super::folder::Folder;
use super::mobs::Mobs;
use super::script::{self, Definition, Spawn, Thing};
use super::summons::{self, Summons, Values};
use crate::error::{Fault, InputError};
use crate::report::RowCounts;
use crate::table::key_of;

/// A monster that takes this long to come back is one that players keep a timer for.
const USUAL_BOSS_RESPAWN: Duration = Duration::from_hours(1);

/// These also come back slowly, but are scenery that drops herbs.
const PLANT_IDS: std::ops::RangeInclusive<u32> = 1078..=1085;
const PLANT_NAMES: [&str; 8] = [
    "redplant",
    "blueplant",
    "greenplant",
    "yellowplant",
    "whiteplant",
    "shiningplant",
    "blackmushroom",
    "redmushroom",
];

#[derive(Clone, Copy, Default)]
struct Counts {
    mobs: u32,
    npcs: u32,
    bosses: u32,
    /// A script may summon an MVP here.
    may_have_boss: bool,
    is_nosave: bool,
}

#[derive(Default)]
pub struct Census {
    pub mobs: Option<Mobs>,
    /// For each script, the file and lines of its summonses of an MVP whose map the text does not show.
    pub unplaced_mvps: Vec<String>,
    /// The same for summonses whose monster it does not show.
    pub unknown_summonses: Vec<String>,
    boss_respawn: Duration,
    by_map: HashMap<String, Counts>,
    warps: HashSet<String>,
    has_spawns: bool,
    has_npcs: bool,
    has_flags: bool,
}

impl Census {
    pub fn take(
        folder: &mut Folder,
        files: &[String],
        boss_respawn: Option<Duration>,
        rows: &mut RowCounts,
    ) -> Result<Self, InputError> {
        let mut census = Self {
            mobs: Mobs::read(folder)?,
            boss_respawn: boss_respawn.unwrap_or(USUAL_BOSS_RESPAWN),
            ..Self::default()
        };
        for file in files {
            let path = folder.path(file);
            let text = folder.listed_text(file)?;
            let mut refused = Vec::new();
            script::scan(&text, |line, definition| match definition {
                Ok(definition) => census.add(definition, file, line),
                Err(why) => refused.push((line, why)),
            });
            for (line, why) in refused {
                rows.add(&path, line, Err(Fault::Row(why)))?;
            }
        }
        Ok(census)
    }

    /// A tree with no spawns at all, or no NPCs or flags, is a part of one: those figures are unknown.
    pub fn entry_of(&self, map: &MapName) -> CatalogEntry {
        let counts = self.by_map.get(map.key()).copied().unwrap_or_default();
        let are_bosses_known = self.has_spawns && (counts.bosses > 0 || !counts.may_have_boss);
        CatalogEntry {
            mob_count: self.has_spawns.then_some(counts.mobs),
            boss_spawns: are_bosses_known.then_some(counts.bosses),
            npc_count: self.has_npcs.then_some(counts.npcs),
            nosave: self.has_flags.then_some(counts.is_nosave),
            ..CatalogEntry::default()
        }
    }

    fn counts(&mut self, map: &str) -> &mut Counts {
        self.by_map.entry(MapName::key_of(map)).or_default()
    }

    fn add(&mut self, Definition { map, thing }: Definition, file: &str, line: u64) {
        match thing {
            Thing::Spawn(spawn) => self.add_mobs(map, spawn.count, self.is_boss(&spawn)),
            Thing::Warp(name) => _ = self.warps.insert(name.to_owned()),
            Thing::Duplicate(original) if self.warps.contains(original) => {}
            Thing::Duplicate(_) => self.add_npc(map),
            Thing::Npc { code } => {
                self.add_npc(map);
                let summonses = summons::find(code, line, self.mobs.as_ref());
                self.add_summonses(&summonses, map, file);
            }
            Thing::Flag { is_nosave } => {
                self.has_flags = true;
                let counts = self.counts(map);
                counts.is_nosave = is_nosave.unwrap_or(counts.is_nosave);
            }
        }
    }

    fn add_npc(&mut self, map: &str) {
        self.has_npcs = true;
        self.counts(map).npcs += 1;
    }

    fn add_mobs(&mut self, map: &str, count: u32, is_boss: bool) {
        self.has_spawns = true;
        let counts = self.counts(map);
        counts.mobs = counts.mobs.saturating_add(count);
        counts.bosses += u32::from(is_boss);
    }

    fn is_boss(&self, spawn: &Spawn) -> bool {
        let is_slow = Duration::from_millis(spawn.delay_ms) >= self.boss_respawn;
        let is_plant = || {
            spawn.id.parse().is_ok_and(|id| PLANT_IDS.contains(&id))
                || [spawn.id, spawn.name]
                    .iter()
                    .any(|name| PLANT_NAMES.contains(&key_of(name).as_str()))
        };
        spawn.is_declared_boss
            || match self.mobs.as_ref().and_then(|mobs| mobs.get(mobs.id_of(spawn.id)?)) {
                Some(mob) => mob.is_mvp() || (is_slow && mob.is_boss_class()),
                None => is_slow && !is_plant(),
            }
    }

    /// The summonses of one script are often alternatives, so it adds one boss to a map at most.
    fn add_summonses(&mut self, summonses: &[Summons], own_map: &str, file: &str) {
        let mut boss_maps = HashSet::default();
        let mut unplaced = Vec::new();
        let mut unknown = Vec::new();
        for summons in summonses {
            let Some(Place { maps, is_open }) = Place::of(&summons.map, own_map) else { continue };
            if let Some(count) = summons.at_start.filter(|_| !is_open)
                && let [map] = maps[..]
            {
                self.add_mobs(map, count, false);
            }
            let is_mvp = self.is_mvp(&summons.mob);
            if is_mvp == Some(true) {
                boss_maps.extend(maps.iter().copied());
                unplaced.extend(is_open.then(|| summons.line.to_string()));
            }
            if is_mvp.is_none() {
                maps.iter().for_each(|map| self.counts(map).may_have_boss = true);
                unknown.extend(self.mobs.is_some().then(|| summons.line.to_string()));
            }
            // A map that the text does not show is most often that of the player at the NPC.
            if is_open && is_mvp != Some(false) {
                self.counts(own_map).may_have_boss = true;
            }
        }
        let located = |lines: Vec<String>| {
            (!lines.is_empty()).then(|| format!("{file}:{}", lines.join(", ")))
        };
        self.unplaced_mvps.extend(located(unplaced));
        self.unknown_summonses.extend(located(unknown));
        boss_maps.into_iter().for_each(|map| self.add_mobs(map, 0, true));
    }

    /// Whether a summoned monster can be an MVP; `None` if the text or the tree does not show.
    fn is_mvp(&self, mob: &Values) -> Option<bool> {
        let mobs = self.mobs.as_ref()?;
        let named = mob.texts.iter().filter_map(|name| mobs.id_of(name));
        let ids = named.chain(mob.numbers.iter().copied());
        let has_mvp = ids.filter_map(|id| mobs.get(id)).any(|mob| mob.is_mvp());
        (has_mvp || !mob.is_open).then_some(has_mvp)
    }
}

/// Where a summons may put its monsters.
struct Place<'a> {
    maps: Vec<&'a str>,
    /// It may also be a map that the text does not show.
    is_open: bool,
}

impl<'a> Place<'a> {
    /// `None` for an instance, whose monsters go with it.
    fn of(map: &Values<'a>, own_map: &'a str) -> Option<Self> {
        let stands_on_a_map = !matches!(own_map, "-" | "function");
        let mut maps = map.texts.clone();
        // "this" is the map of the player who talks to the NPC.
        let is_own_map = map.is_own_map || maps.contains(&"this");
        maps.retain(|map| *map != "this");
        maps.extend((is_own_map && stands_on_a_map).then_some(own_map));
        let is_instance = map.is_instance || (maps.is_empty() && own_map.contains('@'));
        let is_open = map.is_open || (is_own_map && !stands_on_a_map);
        (!is_instance).then_some(Self { maps, is_open })
    }
}

/// For a tree without script lists: every `.txt` under `npc`, but for the other mode's.
pub fn all_scripts(folder: &Folder) -> Result<Vec<String>, InputError> {
    let top = folder.path("npc");
    let mut files = Vec::new();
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
