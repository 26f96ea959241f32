//! Reads the catalog out of an rAthena or Hercules server tree, as its map server would load it.
//!
//! | what | rAthena | Hercules |
//! |---|---|---|
//! | maps | `conf/map_athena.conf`, else `conf/maps_athena.conf`: `map:`, `map: clear`, `delmap:`, `import:` | `conf/map/map-server.conf`, else `conf/map/maps.conf`: `map_list`, `map_removed`, `@include`, `import` |
//! | sizes | `map_cache.dat` in `db/import`, then `db/re`, then `db` | `maps/re/*.mcache` |
//! | scripts | `npc/re/scripts_main.conf`: `npc:`, `delnpc:`, `import:` | `npc/re/scripts_main.conf`: `npc_global_list`, `npc_removed_list`, `@include` |
//!
//! Without a map list, every map of `db/map_index.txt` is listed. Without a script list, every
//! `.txt` under `npc` is read, but for the other mode's. A line that is no valid definition is
//! listed and not counted.

mod census;
mod folder;
mod hercules;
mod lists;
mod mobs;
mod rathena;
mod scanner;
mod script;
mod sizes;
mod summons;

use std::path::Path;

use foldhash::HashSet;
use maplens_summary::{CatalogEntry, MapName};

use crate::CatalogOptions;
use crate::error::{InputError, listed, quoted};
use crate::limits::MAX_MAPS;
use crate::report::{Notes, ReadReport, RowCounts};
use census::Census;
use folder::Folder;
use lists::Lists;
use sizes::Sizes;

const MAP_INDEXES: [&str; 2] = ["db/map_index.txt", "db/import/map_index.txt"];

pub fn read(
    root: &Path,
    options: &CatalogOptions,
) -> Result<(Vec<(MapName, CatalogEntry)>, ReadReport), InputError> {
    let mut folder = Folder::new(root, options.pre_renewal);
    // A server logs a line that it cannot load and runs without it, so the counts stay true.
    let mut rows = RowCounts::new(true);
    let index = read_index(&folder)?;
    let script_list = script_list(&folder)?;
    let Lists { maps, scripts } =
        read_lists(&mut folder, script_list.as_deref(), &index, &mut rows.notes)?;

    let scripts = if script_list.is_some() || scripts.is_stated() {
        scripts.into_names()
    } else {
        let Folder { mode, other_mode: other, .. } = folder;
        rows.notes.once("script list", || {
            format!("there is no npc/{mode}/scripts_main.conf, so every script outside npc/{other} was read")
        });
        census::all_scripts(&folder)?
    };
    let census = Census::take(&mut folder, &scripts, options.boss_respawn, &mut rows)?;
    let sizes = Sizes::read(&folder)?;

    let names = maps.into_names();
    if names.len() > MAX_MAPS {
        return Err(InputError::in_file(
            root,
            format!("it lists over the limit of {MAX_MAPS} maps"),
        ));
    }
    let mut catalog = Vec::new();
    for text in names {
        let bad_name =
            |error| InputError::in_file(root, format!("the map {}: {error}", quoted(&text)));
        let map = MapName::new(&text).map_err(bad_name)?;
        let (width, height) = sizes.of(&folder, &map)?.unzip();
        let entry = CatalogEntry { width, height, ..census.entry_of(&map) };
        catalog.push((map, entry));
        rows.add(root, 0, Ok(()))?;
    }
    note_gaps(&catalog, &index, &folder, &mut rows.notes);
    note_summonses(&census, &mut rows.notes);
    Ok((catalog, rows.finish(root)?))
}

/// The main list of scripts, if the tree has one for this mode.
fn script_list(folder: &Folder) -> Result<Option<String>, InputError> {
    let list_of = |mode| format!("npc/{mode}/scripts_main.conf");
    // Trees from before renewal have a single list.
    let found = [list_of(folder.mode), "npc/scripts_main.conf".into()]
        .into_iter()
        .find(|name| folder.has(name));
    let has_mode = |mode| folder.path(&format!("npc/{mode}")).is_dir();
    if found.is_none() && has_mode(folder.other_mode) && !has_mode(folder.mode) {
        let fix = if folder.mode == "re" { "add" } else { "leave out" };
        let cause = format!(
            "it has npc/{} and no npc/{}; {fix} --pre-renewal",
            folder.other_mode, folder.mode
        );
        return Err(InputError::in_file(folder.root, cause));
    }
    Ok(found)
}

fn read_lists(
    folder: &mut Folder,
    script_list: Option<&str>,
    index: &[String],
    notes: &mut Notes,
) -> Result<Lists, InputError> {
    let dialects = [rathena::DIALECT, hercules::DIALECT];
    if let Some(dialect) = dialects.iter().find(|dialect| dialect.is_at(folder)) {
        return dialect.read(folder, script_list);
    }
    let [rathena, hercules] = dialects.map(|dialect| dialect.maps_conf);
    if index.is_empty() {
        let cause = format!(
            "this folder is not the top of an rAthena or Hercules tree: it has neither {rathena} nor {hercules}"
        );
        return Err(InputError::in_file(folder.root, cause));
    }
    notes.once("map list", || {
        format!("there is no {rathena} or {hercules}, so every map of db/map_index.txt was listed")
    });
    let mut lists = Lists::default();
    index.iter().for_each(|name| lists.maps.add(name));
    Ok(lists)
}

/// Each line is a name, perhaps with a number after it.
fn read_index(folder: &Folder) -> Result<Vec<String>, InputError> {
    let mut names = Vec::new();
    for file in MAP_INDEXES {
        let text = folder.text(file)?.unwrap_or_default();
        let first_words =
            text.lines().filter_map(|line| line.split("//").next()?.split_whitespace().next());
        names.extend(first_words.map(str::to_owned));
    }
    Ok(names)
}

fn note_gaps(
    catalog: &[(MapName, CatalogEntry)],
    index: &[String],
    folder: &Folder,
    notes: &mut Notes,
) {
    let mut note = |what: &'static str, names: Vec<&str>| {
        if !names.is_empty() {
            notes.once(what, || format!("{what}: {}", listed(&names, 5)));
        }
    };
    let indexed: HashSet<_> = index.iter().map(|name| MapName::key_of(name)).collect();
    let unindexed =
        catalog.iter().filter(|(map, _)| !index.is_empty() && !indexed.contains(map.key()));
    let sizeless = catalog.iter().filter(|(_, entry)| entry.width.is_none());
    note("files that are listed but missing", folder.missing.iter().map(String::as_str).collect());
    note(
        "maps that are enabled but not in map_index.txt, so the server cannot load them",
        unindexed.map(|(map, _)| map.spelling()).collect(),
    );
    note(
        "maps in no map cache, so of unknown size",
        sizeless.map(|(map, _)| map.spelling()).collect(),
    );
}

fn note_summonses(census: &Census, notes: &mut Notes) {
    const SHOWN: usize = 50;
    if census.mobs.is_none() {
        notes.once("mob database", || {
            "there is no mob database, so any monster that is slow to respawn counts as a \
             boss, and a map on which a script summons any may have one; the boss_maps setting \
             says which do"
                .into()
        });
    }
    let lists = [
        ("these lines summon an MVP on a map that the text does not show", &census.unplaced_mvps),
        (
            "these lines summon a monster that the text does not show, so their maps may have a boss",
            &census.unknown_summonses,
        ),
    ];
    for (what, lines) in lists.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        notes.once(what, || {
            let more = (lines.len() > SHOWN).then(|| format!("and {} more", lines.len() - SHOWN));
            let lines: Vec<_> = lines.iter().take(SHOWN).cloned().chain(more).collect();
            format!(
                "{what}; if one is a boss on a timer, list its map in boss_maps:\n  {}",
                lines.join("\n  ")
            )
        });
    }
}
