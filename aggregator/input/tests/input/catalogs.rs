//! Catalogs as tables.

use maplens_input::{CatalogOptions, read_catalog};
use maplens_summary::CatalogEntry;

use crate::reader::assert_says;
use crate::saved_forms::forms_of;

const CATALOG: &str = include_str!("../../../../sample-data/files/catalog.csv");

/// Each map with its width, height, mobs, NPCs and bosses; and the notes.
pub type Listing = (Vec<(String, [Option<u32>; 5])>, String);

pub fn read_path(path: &std::path::Path, options: &CatalogOptions) -> Result<Listing, String> {
    let (maps, report) = read_catalog(path, options).map_err(|error| error.to_string())?;
    let maps = maps.into_iter().map(|(name, entry)| {
        let CatalogEntry { width, height, mob_count, npc_count, boss_spawns, .. } = entry;
        (name.to_string(), [width, height, mob_count, npc_count, boss_spawns])
    });
    Ok((maps.collect(), report.notes.join("\n")))
}

pub fn read(bytes: impl AsRef<[u8]>) -> Result<Listing, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_path(file.path(), &CatalogOptions::default())
}

#[test]
fn every_saved_form_gives_the_maps_of_the_clean_catalog() {
    let (expected, _) = read(CATALOG).unwrap();
    assert_eq!(expected[2], ("ember_cave".into(), [200, 200, 1250, 0, 1].map(Some)));
    let summed = ("a sum below", format!("{CATALOG}Total,,,1452,56,1\n").into_bytes());
    for (form, bytes) in forms_of(CATALOG).into_iter().chain([summed]) {
        assert_eq!(read(bytes).map(|(maps, _)| maps), Ok(expected.clone()), "{form}");
    }
}

#[test]
fn only_the_map_is_required() {
    let expected = vec![("a;b".into(), [None; 5]), ("map".into(), [None; 5])];
    assert_eq!(read("Maps of the world\nmap\na;b\nmap\n").unwrap().0, expected);
}

#[test]
fn a_missing_figure_is_not_zero() {
    let (maps, _) = read("map,mobs,npcs,boss\ncave,NA,0,yes\n").unwrap();
    assert_eq!(maps[0].1, [None, None, None, Some(0), Some(1)]);
}

#[test]
fn a_zones_own_name_is_preferred_to_its_region() {
    let (maps, _) = read("Zone,Zone_Name\nMarsh,Marsh\nMarsh,Sunken Crypt\n").unwrap();
    assert_eq!(maps[1].0, "Sunken Crypt");
}

#[test]
fn a_map_may_be_listed_twice_only_with_the_same_figures() {
    assert_eq!(read("map,mobs\nCave,1\ncave.gat,1\n").unwrap().0.len(), 1);
    assert_says(
        &read("map,mobs\nCave,1\ncave.gat,2\n").unwrap_err(),
        &["line 3", "also on line 2"],
    );
}

#[test]
fn a_catalog_without_maps_or_with_a_wrong_figure_is_refused() {
    assert_says(&read("map,width\n").unwrap_err(), &["lists no maps"]);
    assert_says(&read("map,width\ncave,wide\n").unwrap_err(), &["line 2", "the width \"wide\""]);
    assert_says(&read("map,width\ncave,5000000000\n").unwrap_err(), &["too large"]);
}

fn names(file: &str, columns: Option<&str>) -> Vec<String> {
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, file).unwrap();
    let mut options = CatalogOptions::default();
    options.form.columns = columns.map(|name| vec![name.to_owned()]);
    let (maps, _) = read_path(path.path(), &options).unwrap();
    maps.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn comments_in_a_list_are_not_maps() {
    let list = "// rotation, by Ada\nharbor\nmarsh\n\n//old\ncave // new, small\n";
    let cases = [
        (list.to_owned(), Some("map")),
        (list.to_owned(), None),
        (list.replace("//", "#"), Some("map")),
        (list.replace("// new, small", "").replace("//", ";"), Some("map")),
        (format!("map\n{list}"), None),
        ("-- rotation\nharbor\n/* old */\nmarsh\ncave\n".to_owned(), None),
    ];
    for (file, columns) in cases {
        assert_eq!(names(&file, columns), ["harbor", "marsh", "cave"], "{file}");
    }
}

#[test]
fn names_that_look_like_a_clients_remarks_are_maps() {
    let maps = [
        "3 Rows",
        "Warning: Lava",
        "Time: 5 Past",
        "Error: Not Found",
        "Empty Set",
        "Select One From Two",
        "Room #2",
        "Total",
    ];
    let list = maps.join("\n");
    assert_eq!(names(&format!("map\n{list}\n"), None), maps);
    assert_eq!(names(&format!("map\n---\n{list}\n(8 rows)\n"), None), maps);
    assert_eq!(names(&list, Some("map")), maps);
}

/// The first map's memory in bytes, and its load time in microseconds.
fn stated(text: &str) -> [Option<u64>; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let (maps, _) = read_catalog(file.path(), &CatalogOptions::default()).unwrap();
    [maps[0].1.memory_bytes, maps[0].1.load_us]
}

#[test]
fn a_size_takes_its_unit_from_the_heading_or_the_cell() {
    let forms = [
        "map,memory_bytes,load_ms\ncave,1572864,2500\n",
        "map,memory_bytes,load_ms\ncave,\"1,572,864\",\"2,500\"\n",
        "Map,Memory (MiB),Load time (s)\ncave,1.5,2.5\n",
        "Map;MemoryMiB;LoadTimeMs\ncave;1,5;2500\n",
        "map,memory,load_time\ncave,1.5 MiB,2500ms\n",
    ];
    for form in forms {
        assert_eq!(stated(form), [Some(1_572_864), Some(2_500_000)], "{form}");
    }
}

#[test]
fn a_size_without_a_unit_is_refused() {
    assert_says(&read("map,memory\ncave,40\n").unwrap_err(), &["no unit", "memory_mib"]);
}

#[test]
fn a_size_in_the_wrong_unit_is_refused() {
    assert_says(&read("map,memory_mib\ncave,41943040\n").unwrap_err(), &["check its unit"]);
}
