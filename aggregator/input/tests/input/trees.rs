//! Catalogs out of server trees. The trees here are invented.

use maplens_input::CatalogOptions;

use crate::catalogs::{Listing, read_path};
use crate::reader::assert_says;

type File = (&'static str, Vec<u8>);

/// `~` stands for a tab.
fn text(name: &'static str, text: &str) -> File {
    (name, text.replace('~', "\t").into_bytes())
}

fn cache(name: &'static str, maps: &[(&str, i16, i16)]) -> File {
    let mut bytes = vec![0, 0, 0, 0, maps.len() as u8, 0, 0, 0];
    for (map, width, height) in maps {
        bytes.extend(format!("{map:\0<12}").bytes());
        bytes.extend([width.to_le_bytes(), height.to_le_bytes()].concat());
        bytes.extend([3, 0, 0, 0, 0x78, 0x9c, 0x03]);
    }
    (name, bytes)
}

fn read(files: &[File], pre_renewal: bool) -> Result<Listing, String> {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    read_path(root.path(), &CatalogOptions { pre_renewal, ..CatalogOptions::default() })
}

fn names((maps, _): Listing) -> Vec<String> {
    maps.into_iter().map(|(name, _)| name).collect()
}

/// The mobs, NPCs and bosses that a script puts on `cave`, and the notes.
fn census(script: File) -> ([u32; 3], String) {
    let (maps, notes) = read(&[text("conf/maps_athena.conf", "map: cave"), script], false).unwrap();
    let [_, _, counts @ ..] = maps[0].1;
    (counts.map(Option::unwrap_or_default), notes)
}

#[test]
fn rathenas_map_list_is_read_as_the_server_reads_it() {
    let files = [
        text(
            "conf/map_athena.conf",
            "map: gone\nmap: clear\nimport: conf\\maps_athena.conf\nimport: conf/import/map_conf.txt",
        ),
        text(
            "conf/maps_athena.conf",
            "map: town // hub\r\n//map: off\r\nmap: 1@tower\r\nmap: cave.gat\r\nmap: town\r\n",
        ),
        text(
            "conf/import/map_conf.txt",
            "delmap: cave\nMap: extra\nimport: conf/../conf/map_athena.conf",
        ),
        text("db/map_index.txt", "// ids\ntown 1\n1@tower\ncave\noff\n"),
    ];
    let listing = read(&files, false).unwrap();
    assert_says(&listing.1, &["the server cannot load them: \"extra\"", "boss_maps"]);
    assert_eq!(listing.0[0].1, [None; 5], "nothing but the list is known");
    assert_eq!(names(listing), ["town", "1@tower", "extra"]);
    assert_eq!(names(read(&files[3..], false).unwrap()), ["town", "1@tower", "cave", "off"]);
}

#[test]
fn the_mode_chooses_the_files_that_are_read() {
    let mut files = vec![
        text("conf/maps_athena.conf", "map: town\nmap: cave"),
        cache("db/map_cache.dat", &[("town", 1, 2), ("cave", 3, 4)]),
        cache("db/re/map_cache.dat", &[("town", 5, 6), ("cave", 7, 8)]),
        cache("db/import/map_cache.dat", &[("cave", 300, 400)]),
        text("npc/both.txt", "town~monster~Rat~1001,1"),
        text("npc/re/mobs.txt", "town~monster~Rat~1001,10"),
        text("npc/pre-re/mobs.txt", "town~monster~Rat~1001,100"),
    ];
    let figures =
        |files: &[File], pre_renewal, map: usize| read(files, pre_renewal).unwrap().0[map].1;
    assert_eq!(figures(&files, false, 0), [Some(5), Some(6), Some(11), None, Some(0)]);
    assert_eq!(figures(&files, true, 0), [Some(1), Some(2), Some(101), None, Some(0)]);
    assert_eq!(figures(&files, false, 1), [Some(300), Some(400), Some(0), None, Some(0)]);

    files.push(text("npc/re/scripts_main.conf", "npc: npc/both.txt\nimport: npc/more.conf"));
    files.push(text(
        "npc/more.conf",
        "npc: npc/re/mobs.txt\nnpc: npc/re/mobs.txt\ndelnpc: npc/both.txt\nnpc: npc/lost.txt",
    ));
    assert_eq!(figures(&files, false, 0)[2], Some(10), "only what the lists leave, and once");
    assert_says(&read(&files, false).unwrap().1, &["missing: \"npc/lost.txt\""]);
}

#[test]
fn without_a_mob_database_any_slow_spawn_but_a_plant_is_a_boss() {
    let cases = [
        ("cave,0,0,0,0~boss_monster~King~1900,1,60000,0,1", [1, 0, 1]),
        ("cave,0,0~monster~Ghost,90~GHOST,1,3600000~// rare", [1, 0, 1]),
        ("cave,0,0~monster~Wolf~1901,2,3599999,600000", [2, 0, 0]),
        ("cave,0,0~monster~--ja--~1083,3,3600000", [3, 0, 0]),
        ("cave,0,0~monster~--ja--~BLACK_MUSHROOM,3,7200000", [3, 0, 0]),
        ("cave,0,0~monster~Hermit Plant~1413,1,7200000", [1, 0, 1]),
    ];
    for (line, counts) in cases {
        assert_eq!(census(text("npc/a.txt", line)).0, counts, "{line}");
    }
}

/// The same three monsters in each format: an MVP, one of the boss class, and a cat.
fn mob_databases() -> [File; 3] {
    let line = |start: &str, mode: &str, mvp_exp| {
        format!("{start}{},{mode},0,0,0,0,{mvp_exp}\n", ",0".repeat(23))
    };
    let csv = [
        line("1900,KING", "0x37B5", 500),
        line("1901,GHOST", "0x6200081", 0),
        line("1902,CAT", "129", 0),
    ];
    [
        text(
            "db/re/mob_db.yml",
            "Header:\n  Type: MOB_DB\nBody:\n  - Id: 1900\n    AegisName: KING\n    Class: Boss\n    Modes:\n      Mvp: true\n  - Id: 1901\n    AegisName: GHOST\n    Class: Boss\n  - Id: 1902\n    AegisName: CAT\n",
        ),
        text(
            "db/re/mob_db.conf",
            r#"mob_db: ( /* { Id: 1902 MvpExp: 1 } */
{ Id: 1900 SpriteName: "KING" Mode: { Boss: true } MvpExp: 500 },
{ Id: 1901 SpriteName: "GHOST" Mode: { Boss: true } MvpExp: 0 },
{ Id: 1902 SpriteName: "CAT" Mode: { CanMove: true } }, )"#,
        ),
        text("db/re/mob_db.txt", &csv.concat()),
    ]
}

/// The mobs and bosses that a script puts on `cave`, and the notes.
fn with_database(script: &str, database: &[File]) -> ([u32; 2], String) {
    let tree = [text("conf/maps_athena.conf", "map: cave"), text("npc/a.txt", script)];
    let (maps, notes) = read(&[&tree, database].concat(), false).unwrap();
    let [_, _, mobs, _, bosses] = maps[0].1.map(Option::unwrap_or_default);
    ([mobs, bosses], notes)
}

#[test]
fn a_mob_database_says_which_spawns_are_bosses() {
    let cases = [
        ("1900,1,5000", 1),
        ("GHOST,1,3600000", 1),
        ("1901,1,5000", 0),
        ("1902,1,7200000", 0),
        ("2999,1,7200000", 1),
    ];
    for database in mob_databases() {
        for (details, bosses) in cases {
            let (counts, _) = with_database(
                &format!("cave,0,0~monster~A~{details}"),
                std::slice::from_ref(&database),
            );
            assert_eq!(counts, [1, bosses], "{details} in {}", database.0);
        }
    }
    let [yaml, ..] = mob_databases();
    let promoted = text("db/import/mob_db.yml", "Body:\n  - Id: 1902\n    MvpExp: 10\n");
    assert_eq!(with_database("cave,0,0~monster~A~CAT,1", &[yaml, promoted]).0, [1, 1]);
}

#[test]
fn a_scripts_summonses_count_as_far_as_its_text_shows_them() {
    let cases = [
        (r#"monster "cave",1,1,"A",1900,1; monster "cave",2,2,"A",1900,1;"#, [0, 1]),
        (r#"areamonster("cave", 1, 1, 9, 9, _("A, B"), KING, 1, "x::OnDead");"#, [0, 1]),
        (r#"set .@mob,rand(1899,1901); monster strnpcinfo(4),0,0,"A",.@mob,1;"#, [0, 1]),
        (
            r#".@map$ = "cave"; setarray .ids[0],1902,1900; monster .@map$,0,0,"A",.ids[rand(2)],1;"#,
            [0, 1],
        ),
        (
            r#"monster "cave",0,0,"A",1901+rand(2),1; mes "monster"; // monster "cave",0,0,"A",1900,1;"#,
            [0, 0],
        ),
        (r#"monster instance_mapname("cave"),0,0,"A",1900,1;"#, [0, 0]),
        (
            r#"end; OnInit: monster "cave",0,0,"A",CAT,7; end; OnDead: monster "cave",0,0,"A",CAT,1;"#,
            [7, 0],
        ),
        (
            r#"OnInit: if (.on) monster "cave",0,0,"A",CAT,7; if (.on) { monster "cave",0,0,"A",CAT,7; }"#,
            [0, 0],
        ),
    ];
    for (code, counts) in cases {
        let (found, notes) =
            with_database(&format!("cave,1,1,0~script~S~-1,{{\n{code}\n}}"), &mob_databases());
        assert_eq!((found, notes.contains("boss_maps")), (counts, false), "{code}");
    }
}

#[test]
fn a_summons_that_the_text_does_not_resolve_is_listed() {
    let script = "function~script~F~{\nmonster getarg(0),0,0,\"A\",KING,1;\nmonster \"cave\",0,0,\"A\",getarg(1),1;\n}";
    let (_, notes) = with_database(script, &mob_databases());
    assert_says(&notes, &["an MVP on a map", "npc/a.txt:2", "a monster that", "npc/a.txt:3"]);
}

#[test]
fn only_what_the_server_would_place_on_the_map_is_counted() {
    let mut script = text(
        "npc/a.txt",
        r#"// cave~monster~Rat~1001,100
/* cave~monster~Rat~1001,100
cave~boss_monster~King~1900,1 */
cave,1,1,4~script(CLOAKED)~Guide {1}::guide~101,{
    mes "a \" } // in a string"; // } in a comment
    if (1) { /* } */
cave~monster~Rat~1001,100
    }
}
-~script~floating~-1,{ end; }
function~script~F~{ return; }
cave,2,2,4~duplicate(guide)~Guide#2~101
cave,3,3,4~shop~Grocer~102,501:-1
cave,4,4,0~warp~door::exit~1,1,town,5,5
cave,5,5,0~duplicate(exit)~door2~1,1
cave~mapflag~nomemo
town~monster~Rat~1001,100
"#,
    );
    // Shift JIS, with a backslash as the second half of a letter.
    script.1.extend(b"cave,6,6,4\tscript\t\x83\x5c\t103,{ mes \"\x83\x5c\"; }\r\n");
    script.1.extend(b"cave\tmonster\t\xc6\xf7\xb8\xb5\t1002,7\r\n");
    let (counts, notes) = census(script);
    assert_eq!(counts, [7, 4, 0]);
    assert!(!notes.contains("skipped"), "{notes}");
}

#[test]
fn lines_that_the_server_would_refuse_are_listed_instead_of_counted() {
    let script = "cave monster Rat 1001,5\ncave~monster~Rat~1001,many\ncave~monster~Rat~1001,2\ncave,1,1,1~script~A~1,{";
    let (counts, notes) = census(text("npc/a.txt", script));
    assert_eq!(counts, [2, 0, 0]);
    assert_says(
        &notes,
        &["a.txt, line 1", "tabs", "a.txt, line 2", "line 4: a { here is not closed"],
    );
}

#[test]
fn a_hercules_tree_is_read_by_its_own_files() {
    let size = [&[1, 0][..], &[9; 16], &[0x38, 1, 0x88, 1], &[0; 4]].concat();
    let files = [
        text(
            "conf/map/map-server.conf",
            "map_configuration: {\n@include \"conf/map/maps.conf\"\nhelp: \"a//b\"\n}\nimport: \"conf/import/map-server.conf\"",
        ),
        text(
            "conf/map/maps.conf",
            "map_removed: (\n\"old\",\n)\nmap_list: (\n\"town\", # \"no\"\n//\"off\",\n/* \"no\" */ \"old\", \"cave\",\n)",
        ),
        text(
            "conf/import/map-server.conf",
            "map_configuration: { map_removed = [\"cave\"]; map_list = (\"extra\") }",
        ),
        ("maps/re/town.mcache", size),
        text(
            "npc/re/scripts_main.conf",
            "npc_removed_list: (\"npc/b.txt\")\nnpc_global_list: (\n\"npc/b.txt\",\n@include \"npc/scripts.conf\"\n)",
        ),
        text("npc/scripts.conf", "\"npc/a.txt\","),
        text(
            "npc/a.txt",
            "town,0,0,0,0~miniboss_monster~Toad~1089,1,60000,0\ntown,1,1,1~trader~Grocer~4_M,{\nOnInit:\nend;\n}",
        ),
        text("npc/b.txt", "town,0,0,0,0~monster~Rat~1001,100,0,0"),
    ];
    let listing = read(&files, false).unwrap();
    assert_eq!(listing.0[0].1, [312, 392, 1, 1, 1].map(Some));
    assert_eq!(names(listing), ["town", "extra"]);
}

#[test]
fn a_folder_that_cannot_be_read_as_a_tree_is_refused() {
    let list = text("conf/maps_athena.conf", "map: cave");
    let mut cut = cache("db/map_cache.dat", &[("cave", 3, 4)]);
    cut.1.pop();
    let cases = [
        (vec![text("notes.txt", "")], "not the top of an rAthena or Hercules tree"),
        (vec![list.clone(), text("npc/pre-re/a.txt", "")], "add --pre-renewal"),
        (vec![list, cut], "map_cache.dat: the map cache is cut short"),
    ];
    for (files, cause) in cases {
        assert_says(&read(&files, false).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_map_on_which_a_script_may_summon_an_mvp_has_an_unknown_number_of_bosses() {
    let cases = [
        ("town", r#"monster "cave",0,0,"A",getarg(0),1;"#, &mob_databases()[..]),
        ("cave", r#"monster strcharinfo(3),0,0,"A",KING,1;"#, &mob_databases()),
        ("town", r#"monster "cave",0,0,"A",1900,1;"#, &[]),
    ];
    for (npc_map, code, database) in cases {
        let script = format!("town~monster~Cat~1902,1\n{npc_map},1,1,0~script~S~-1,{{ {code} }}");
        let list = text("conf/maps_athena.conf", "map: cave\nmap: town");
        let tree = [&[list, text("npc/a.txt", &script)], database].concat();
        let (maps, _) = read(&tree, false).unwrap();
        let bosses: Vec<_> = maps.iter().map(|(_, [.., bosses])| *bosses).collect();
        assert_eq!(bosses, [None, Some(0)], "{code}");
    }
}
