//! Installs into made-up trees that have the functions of a real one, written in the ways that
//! forks write them.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use maplens_rathena::{Error, SETTINGS, install, library_name, uninstall};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Those of which only the start gets a hook.
const PLAIN_FUNCTIONS: &str = "MapServer::finalize chrif_parse RFIFOSKIP WFIFOSET Sql_QueryV \
    Sql_QueryStr run_script_main npc_reload npc_parsesrcfile npc_unloadfile map_addblock pc_setpos \
    map_deliddb clif_process_message npc_scriptcont npc_click mob_revive mob_spawn \
    mob_setdelayspawn map_spawnmobs map_removemobs map_addmap2db map_delinstancemap \
    mob_ai_sub_foreachclient mob_ai_sub_lazy pet_ai_sub_foreachclient status_natural_heal \
    skill_unit_timer_sub";
const CALLERS: [(&str, &str); 8] = [
    ("MapServer::initialize", "do_init_npc()"),
    ("do_sockets", "ready = epoll_wait(a, b, 1, limit(2))"),
    ("do_timer", "clocks[due].func(due)"),
    ("clif_parse", "handlers[kind].func(a, b)"),
    ("is_atcommand", "found->func(a)"),
    ("SqlStmt::PrepareV", "mysql_stmt_prepare(a, b)"),
    ("SqlStmt::PrepareStr", "mysql_stmt_prepare(a, b)"),
    ("SqlStmt::Execute", "mysql_stmt_execute(a)"),
];
const MOB_DEAD: &str = "int mob_dead(mob *victim, unit *killer, int how)\n{\n\treturn 0;\n}\n";
const MOB_DEAD_HOOK: &str = "mob_killed(maplens::unit(victim), maplens::unit(killer))";

struct Tree {
    folder: TempDir,
    libraries: TempDir,
}

impl Tree {
    fn with_mob_file(mob_file: impl AsRef<[u8]>) -> Self {
        let tree = Self { folder: TempDir::new().unwrap(), libraries: TempDir::new().unwrap() };
        let plain = PLAIN_FUNCTIONS.split_whitespace().map(|name| (name, "return 0"));
        let function =
            |(name, body)| format!("int {name}(int a, char *b[], int c) {{\n\t{body};\n}}\n");
        let functions: String = plain.chain(CALLERS).map(function).collect();
        tree.write("src/map/map.cpp", functions + "TIMER_FUNC(battle_delay_damage_sub){\n}");
        tree.write("src/map/mob.cpp", mob_file);
        tree.write("src/custom/atcommand.inc", "");
        tree.write("src/custom/atcommand_def.inc", "// No line end");
        fs::write(tree.libraries.path().join(library_name()), "a library").unwrap();
        tree
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path().join(name)).unwrap()).into()
    }

    fn install(&self) -> Result<usize, Error> {
        install(self.path(), self.libraries.path())
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = WalkDir::new(self.path()).into_iter().map(|entry| entry.unwrap().into_path());
        paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
    }
}

fn hooked_mob_file(mob_file: &str) -> String {
    let tree = Tree::with_mob_file(mob_file);
    tree.install().unwrap();
    tree.text("src/map/mob.cpp")
}

#[test]
fn uninstalling_gives_back_every_byte() {
    let on_windows = format!("\u{feff}{}", MOB_DEAD.replace('\n', "\r\n")).into_bytes();
    let in_korean = [b"// \xb8\xf3\xbd\xba\xc5\xcd\n", MOB_DEAD.as_bytes()].concat();
    for mob_file in [MOB_DEAD.into(), on_windows, in_korean] {
        let tree = Tree::with_mob_file(mob_file);
        let before = tree.files();
        assert_eq!(tree.install().unwrap(), 4);
        assert!(tree.text("src/map/mob.cpp").contains(MOB_DEAD_HOOK));
        assert_eq!(uninstall(tree.path()).unwrap(), 4);
        assert_eq!(tree.files(), before);
    }
}

#[test]
fn installing_twice_is_as_installing_once() {
    let tree = Tree::with_mob_file(MOB_DEAD);
    tree.install().unwrap();
    let once = tree.files();
    tree.install().unwrap();
    assert_eq!(tree.files(), once);
}

#[test]
fn the_owners_edits_outlast_uninstalling() {
    let tree = Tree::with_mob_file(MOB_DEAD);
    tree.install().unwrap();
    tree.write(SETTINGS, "durable_bosses: true");
    tree.write("src/map/mob.cpp", tree.text("src/map/mob.cpp").replace("return 0", "return 7"));
    tree.install().unwrap();
    uninstall(tree.path()).unwrap();
    assert_eq!(tree.text("src/map/mob.cpp"), MOB_DEAD.replace("return 0", "return 7"));
    assert_eq!(tree.text(SETTINGS), "durable_bosses: true");
}

#[test]
fn every_missing_place_is_named_before_anything_changes() {
    let tree = Tree::with_mob_file("int mob_dead(mob *victim, unit *killer, int how);");
    tree.write("src/map/map.cpp", tree.text("src/map/map.cpp").replace("epoll_wait", "poll"));
    let before = tree.files();
    assert_eq!(
        tree.install().unwrap_err().to_string(),
        "nothing was changed, since this tree lacks:\n  \
         the call of select or epoll_wait in do_sockets\n  the function mob_dead"
    );
    assert_eq!(tree.files(), before);
}

#[test]
fn a_function_that_has_lost_a_parameter_is_a_missing_place() {
    let error = Tree::with_mob_file("int mob_dead(mob *victim) {\n}").install().unwrap_err();
    assert!(error.to_string().ends_with("a parameter of mob_dead"), "{error}");
}

#[test]
fn a_missing_library_changes_nothing() {
    let tree = Tree::with_mob_file(MOB_DEAD);
    let before = tree.files();
    assert!(matches!(install(tree.path(), tree.path()), Err(Error::Io { .. })));
    assert_eq!(tree.files(), before);
}

#[test]
fn another_folder_is_refused() {
    let folder = TempDir::new().unwrap();
    assert!(matches!(install(folder.path(), folder.path()), Err(Error::NoTree(_))));
}

#[test]
fn a_body_with_a_head_in_each_branch_gets_one_hook() {
    let hooked = hooked_mob_file(
        "#ifdef SKILLS\nint mob_dead(mob &victim, unit *killer, int how, int skill = 0)\n#else\n\
         int mob_dead(mob &victim, unit *killer, int how)\n#endif // SKILLS\n{\n}\n",
    );
    assert_eq!(hooked.matches(MOB_DEAD_HOOK).count(), 1);
}

#[test]
fn a_brace_in_each_branch_gets_a_hook_each() {
    let hooked = hooked_mob_file(
        "#ifdef SKILLS\nint mob_dead(mob *victim, unit *killer, int skill) {\n#else\n\
         int mob_dead(mob *victim, unit *killer) {\n#endif\n}\n",
    );
    assert_eq!(hooked.matches(MOB_DEAD_HOOK).count(), 2);
}

#[test]
fn only_the_definition_gets_a_hook() {
    let look_alikes = "int mob_dead(mob *a, unit *b, int c);\n\
        /*\nint mob_dead(mob *a, unit *b) {\n}\n*/\n\
        int mob_dead_twice(mob *a, unit *b) {\n\tif (mob_dead(a, b, '\"')) {\n\t}\n}\n";
    let hooked = hooked_mob_file(&format!("{look_alikes}{MOB_DEAD}"));
    assert!(hooked.contains(look_alikes) && hooked.contains(MOB_DEAD_HOOK), "{hooked}");
}

#[test]
fn a_function_is_found_in_whatever_file_it_has_moved_to() {
    let tree = Tree::with_mob_file("");
    tree.write("src/map/mobs/death.cpp", MOB_DEAD);
    tree.install().unwrap();
    assert!(tree.text("src/map/mobs/death.cpp").starts_with("#include \"../../maplens/hooks.h\""));
}

#[test]
fn a_call_is_wrapped_whole() {
    let tree = Tree::with_mob_file(MOB_DEAD);
    tree.install().unwrap();
    let code = tree.text("src/map/map.cpp").replace("/*maplens<*/", "").replace("/*>maplens*/", "");
    assert!(code.contains("=  (MAPLENS_DURING(waiting()), epoll_wait(a, b, 1, limit(2)) ) ;"));
}
