//! Each event of a log becomes the right action.

use maplens_input::Action::{self, *};
use maplens_spool::{Measure::*, PlayerKey};
use maplens_summary::{BossChange, Change::*, LoadOutcome};

use crate::reader::*;

/// `cells` is `event,map,player,value,weight,instance`, or the start of that.
fn read(cells: &str) -> Result<Fact, String> {
    let file =
        format!("time,event,map,player,value,weight,instance\n2025-03-14T18:00:00Z,{cells}\n");
    Ok(events(file, &options())?.facts.remove(0))
}

fn loaded(took_us: u64, outcome: LoadOutcome) -> Action {
    Change(LoadFinished { took_us, outcome })
}

#[test]
fn every_event_on_a_map_has_its_action() {
    let ann = PlayerKey::default().hash("Ann");
    let respawn_at = Some(at("2025-03-14T20:00:00Z"));
    let cases = [
        ("host,cave", Host { has_boss: false }),
        ("host,cave,,Boss", Host { has_boss: true }),
        ("release,cave", Release),
        ("enter,cave, Ann ", Enter(ann)),
        ("LEAVE,cave,Ann", Leave(ann)),
        ("idle,cave,Ann", Idle(ann, true)),
        ("active,cave,Ann", Idle(ann, false)),
        ("ignore,cave,Ann", Ignore(ann, true)),
        ("unignore,cave,Ann", Ignore(ann, false)),
        ("reconcile,cave,Ann", Reconcile(Some(ann))),
        ("reconcile,cave", Reconcile(None)),
        ("tick,cave,,40", Tick { nanos: 40_000, weight: 1 }),
        ("tick,cave,,0.5,10", Tick { nanos: 500, weight: 10 }),
        ("work,cave,,2.5,2", Measure(WorkNs, 5000)),
        ("cpu,cave,,7", Measure(CpuNs, 7000)),
        ("kill,cave", Measure(MobKills, 1)),
        ("kill,cave,,3,10", Measure(MobKills, 30)),
        ("kill,cave,Ann,Marsh Toad", Measure(MobKills, 1)),
        ("npc,cave,,,4", Measure(NpcInteractions, 4)),
        ("packets_in,cave", Measure(PacketsIn, 1)),
        ("Packets Out,cave,,9", Measure(PacketsOut, 9)),
        ("bytes_in,cave,,512,2", Measure(BytesIn, 1024)),
        ("bytes-out,cave,,64", Measure(BytesOut, 64)),
        ("mobs,cave,,130,10", Measure(Mobs, 130)),
        ("npcs,cave,,0", Measure(Npcs, 0)),
        ("memory,cave,,5000000000", Measure(MemoryBytes, 5_000_000_000)),
        ("load_start,cave", Change(LoadStarted)),
        ("load,cave", loaded(0, LoadOutcome::Ready)),
        ("load,cave,,1.5", loaded(1500, LoadOutcome::Ready)),
        ("load_failed,cave,,20", loaded(20_000, LoadOutcome::Failed)),
        ("load_interrupted,cave,,3", loaded(3000, LoadOutcome::Interrupted)),
        ("evict,cave", Change(MobsEvicted)),
        ("respawn,cave,,12", Change(MobsRespawned { took_us: 12_000 })),
        ("unload,cave", Change(Unloaded)),
        ("boss_kill,cave,king,1741982400", Boss("king".into(), BossChange::Killed { respawn_at })),
        ("boss_kill,cave", Boss("cave".into(), BossChange::Killed { respawn_at: None })),
        ("boss_spawn,cave,king", Boss("king".into(), BossChange::Spawned)),
    ];
    for (cells, action) in cases {
        let fact = read(cells).unwrap();
        assert_eq!(*fact.action.parts().0, action, "{cells}");
        assert_eq!(fact.map.as_deref(), Some("cave"), "{cells}");
    }
}

#[test]
fn events_of_the_whole_server_have_no_map_even_if_the_row_names_one() {
    let cases = [
        ("start,-", Start { owns_presence: true }),
        ("start,,,no-presence", Start { owns_presence: false }),
        ("stop", Stop),
        ("version,,,1.10", Version("1.10".into())),
        ("server_tick,cave,,900,5,party", Tick { nanos: 900_000, weight: 5 }),
    ];
    for (cells, action) in cases {
        let fact = read(cells).unwrap();
        assert_eq!((fact.action, fact.map, fact.instance), (action, None, None), "{cells}");
    }
}

#[test]
fn instances_are_told_apart_by_name() {
    let instance = |name: &str| read(&format!("enter,cave,Ann,,,{name}")).unwrap().instance;
    assert_eq!(["", "NULL", "NA", "0", "0.0", "-1"].map(instance), [None; 6]);
    assert_eq!(instance("a"), instance(" a "));
    assert!(instance("a").is_some() && instance("a") != instance("b"));
}

#[test]
fn a_wrong_cell_is_named_with_its_cause() {
    let cases = [
        ("entre,cave,Ann", "did you mean enter?"),
        ("teleport,cave,Ann", "the events are"),
        ("enter,,Ann", "no map"),
        ("enter,cave", "no player"),
        ("enter,cave,7.65612E+16", "rounded"),
        ("tick,,,40", "no map"),
        ("tick,cave", "microseconds"),
        ("tick,cave,,40,0", "weight 0"),
        ("kill,cave,,-1", "negative"),
        ("kill,cave,,inf", "not a number"),
        ("bytes_in,cave,,18446744073709551615,2", "too large"),
        ("host,cave,,bos", "should be boss or empty"),
        ("version", "needs the content version"),
        ("enter,#N/A,Ann", "spreadsheet error"),
        ("boss_kill,cave,king,7200", "respawn time \"7200\""),
    ];
    for (cells, cause) in cases {
        assert_says(&read(cells).unwrap_err(), &["their.file, line 2", cause]);
    }
}

#[test]
fn the_usual_words_for_arriving_are_entries() {
    for word in ["login", "Log On", "JOIN", "connected", "player_joined", "zone-change"] {
        let fact = read(&format!("{word},cave,Ann")).unwrap();
        assert_eq!(fact.action, Enter(PlayerKey::default().hash("Ann")), "{word}");
    }
}

#[test]
fn a_logout_leaves_any_map_whichever_its_row_names() {
    for cells in ["logout,cave", "quit,", "PlayerDisconnected,cave", "leave,"] {
        let fact = read(&format!("{cells},Ann")).unwrap();
        assert_eq!(fact.action, Leave(PlayerKey::default().hash("Ann")), "{cells}");
        assert_eq!(fact.map, None, "{cells}");
    }
}

#[test]
fn a_login_without_a_map_is_left_to_the_entry_that_follows() {
    let file = "time,event,player,map\n1741975200,login,Ann,\n1741975205,enter,Ann,cave\n";
    let reading = events(file, &options()).unwrap();
    assert_eq!(reading.report.left_out, [(1, "of logins that name no map")]);
    assert_eq!(reading.maps(), ["cave"]);
}

#[test]
fn logins_without_a_column_of_maps_are_refused() {
    let file = "time,event,player,Region\n1741975200,login,Ann,cave\n1741975800,quit,Ann,cave\n";
    assert_says(&events(file, &skipping()).unwrap_err(), &["\"Region\"", "--map-column"]);
}
