//! The manual's recipes, run as they are written.

use serde_json::{Value, json};

use super::minutes;
use crate::sandbox::{Ran, Sandbox};

const GUIDE: &str = include_str!("../../docs/importing.md");

/// Runs the manual's command for a file, and gives each map's player-minutes.
fn follow_recipe(file: &str, content: &str) -> Value {
    let blocks = GUIDE.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut recipes = blocks.flat_map(|block| block.split("\n\n"));
    let recipe = recipes.find(|recipe| recipe.contains(file)).unwrap();
    let words = shlex::split(recipe).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write(file, content);
    let ran = Ran::from(sandbox.command("").args(&words[1..]).output().unwrap());
    assert_eq!(ran.code, Some(0), "{recipe}: {}", ran.stderr);
    minutes(&sandbox)
}

#[test]
fn logins_under_other_headings() {
    let file = "Id,UserId,UserName,Type,Region,DateTime,GridId
        1,a1,Ada Reed,login,Harbor,2025-03-14 18:00:00,g1
        2,b2,Bo Finch,login,Harbor,2025-03-14 18:10:00,g1
        3,a1,Ada Reed,enter,Marsh,2025-03-14 18:30:00,g1
        4,b2,Bo Finch,logout,Harbor,2025-03-14 19:10:00,g1
        5,a1,Ada Reed,logout,Marsh,2025-03-14 20:30:00,g1";
    assert_eq!(follow_recipe("logins.csv", file), json!({"Harbor": 90.0, "Marsh": 120.0}));
}

#[test]
fn counts_of_several_servers() {
    let file = "time,hostname,address,map,numplayers,maxplayers,bots
        2025-03-14T18:00:00Z,EU one,192.0.2.1:26000,harbor,9,32,4
        2025-03-14T18:00:00Z,US two,192.0.2.2:26000,harbor,5,32,0
        2025-03-14T18:10:00Z,EU one,192.0.2.1:26000,marsh,7,32,4
        2025-03-14T18:10:00Z,US two,192.0.2.2:26000,harbor,6,32,0";
    assert_eq!(follow_recipe("servers.csv", file), json!({"harbor": 200.0, "marsh": 70.0}));
}

#[test]
fn stays_with_a_duration() {
    let file = "id,server_ip,name,auth,connect_time,connect_date,numplayers,map,duration,flags
        1,192.0.2.5:27015,Ada,STEAM_1:0:11,1741975200,2025-03-14,0,surf_harbor,3600,
        2,192.0.2.5:27015,Bo,STEAM_1:0:12,1741975800,2025-03-14,1,surf_harbor,1800,
        3,192.0.2.5:27015,Ada,STEAM_1:0:11,1741978800,2025-03-14,0,surf_marsh,5400,";
    let expected = json!({"surf_harbor": 90.0, "surf_marsh": 90.0});
    assert_eq!(follow_recipe("durations.csv", file), expected);
}

#[test]
fn a_column_for_each_map() {
    let file = r#""Time","world","world_nether","world_the_end"
        2025-03-14 18:00:00,4,1,0
        2025-03-14 18:10:00,6,0,0
        2025-03-14 18:20:00,5,2,0"#;
    let expected = json!({"world": 150.0, "world_nether": 30.0, "world_the_end": 0.0});
    assert_eq!(follow_recipe("wide.csv", file), expected);
}

#[test]
fn stays_without_a_map() {
    let file = "player,start_time,end_time
        a1,2025-03-14T18:00:00Z,2025-03-14T18:12:00Z
        b2,2025-03-14T18:05:00Z,2025-03-14T18:35:00Z";
    assert_eq!(follow_recipe("lobby.csv", file), json!({"lobby": 42.0}));
}

#[test]
fn each_maps_share_of_a_session() {
    let file = "uuid,world_name,session_start,session_end,playtime_ms
        u1,world,1741975200000,1741978800000,3300000
        u1,world_nether,1741975200000,1741978800000,300000";
    assert_eq!(follow_recipe("playtime.csv", file), json!({"world": 55.0, "world_nether": 5.0}));
}
