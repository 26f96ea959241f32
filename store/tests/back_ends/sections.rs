//! What format 2 added to a day comes back as it was stored.

use maplens_summary::{
    Action, Batch, Flow, Host, KeeperDecision, LoopDay, MapQuarter, Merge, Parts, PolicyInForce,
    Quarters, Step, TickTotals, Timeouts,
};

use crate::{ALL_TIME, days, noon, open, scratch, visit};

fn cost(total_ns: u64, work_ns: u64) -> Quarters<MapQuarter> {
    let mut quarters = Quarters::<MapQuarter>::default();
    let ticks = TickTotals { count: total_ns / 10, total_ns, max_ns: 10 };
    *quarters.at(noon(1).quarter()) = MapQuarter { ticks, work_ns, ..MapQuarter::default() };
    quarters
}

/// One loop runs all of `alone`. Two loops and the unnamed one share `shared`.
fn with_sections() -> Batch {
    let mut batch = visit("s", 1, "alone", 1);
    batch.absorb(visit("s", 1, "shared", 1));
    for (key, day) in &mut batch.map_days {
        day.quarters = cost(900, 50);
        day.quarters.at((noon(1) - 1).quarter()).visits = 1;
        day.loops = match key.map.key() {
            "alone" => [("p1".into(), cost(900, 50))].into(),
            _ => [("p1".into(), cost(600, 0)), ("p2".into(), cost(200, 50))].into(),
        };
        day.phases = [("ai".into(), 700), ("scripts".into(), 40)].into();
        day.mob_memory_bytes = Some(0);
    }
    let server = batch.server_days.values_mut().next().unwrap();
    server.host = Host::new().preset("athena-net").can([Step::Evict, Step::Move]);
    server.own_timeouts = Some((noon(1), Timeouts::new(300_000, i64::MAX)));
    server.is_gateway = true;
    server.polls_saved_maps = true;
    let mut rounds = LoopDay { budget_ns: Some(0), threads: Some(2), ..LoopDay::default() };
    rounds.quarters.at(noon(1).quarter()).tick_histogram.record(5000, 3);
    server.loops = [("p1".into(), rounds), ("p2".into(), LoopDay::default())].into();
    batch
}

#[test]
fn loops_phases_and_hosts_come_back_unchanged_and_merge_with_later_batches() {
    let (scratch, _folder) = scratch();
    let mut store = open(&scratch);
    let mut expected = Batch::default();
    for _ in 0..2 {
        store.write("w", |world| world.add(with_sections())).unwrap();
        Merge::merge(&mut expected.map_days, &with_sections().map_days);
        Merge::merge(&mut expected.server_days, &with_sections().server_days);
        let stored = store.read("w", days).unwrap().remove(0);
        assert_eq!(stored.maps, Vec::from_iter(expected.map_days.clone()));
        assert_eq!(stored.servers, Vec::from_iter(expected.server_days.clone()));
    }
}

#[test]
fn a_maps_loops_can_be_read_without_its_quarters_and_the_small_sections_always_are() {
    let (scratch, _folder) = scratch();
    let mut store = open(&scratch);
    store.write("w", |world| world.add(with_sections())).unwrap();
    for loops in [false, true] {
        let mut expected = with_sections();
        for day in expected.map_days.values_mut() {
            day.quarters = Quarters::default();
            day.loops.retain(|_, _| loops);
        }
        let server = expected.server_days.values_mut().next().unwrap();
        server.loops.values_mut().for_each(|named| named.quarters = Quarters::default());
        let mut stored = Vec::new();
        let scanned = store.read("w", |world| {
            world.scan(ALL_TIME, Parts { loops, ..Parts::NONE }, |day| {
                stored.push(day);
                maplens_store::Result::<()>::Ok(())
            })
        });
        scanned.unwrap();
        assert_eq!(stored[0].maps, Vec::from_iter(expected.map_days));
        assert_eq!(stored[0].servers, Vec::from_iter(expected.server_days));
    }
}

#[test]
fn moves_and_a_keepers_notes_come_back_unchanged() {
    let mut batch = visit("s", 1, "cave", 1);
    let at = noon(1);
    let day = batch.map_days.values_mut().next().unwrap();
    for (step, arrivals, change) in
        [(0, 0, 40), (1, 2, 0), (2, 3, 1), (900, 700, -9), (901, 0, -32)]
    {
        day.moves.flows.add(Flow { at: at + step * 15_000, arrivals, change });
    }
    day.parties.insert(at, 2);
    day.moves.first_comers.insert("town".into(), 360);
    day.decisions.add(KeeperDecision { at, action: Action::Preload, is_shadow: true });
    let server = batch.server_days.values_mut().next().unwrap();
    server.has_moves = server.observed.clone();
    server.polls.insert(at);
    server.policies.insert(PolicyInForce { at, version: u64::MAX, is_shadow: true });
    let expected =
        (Vec::from_iter(batch.map_days.clone()), Vec::from_iter(batch.server_days.clone()));

    let (scratch, _folder) = scratch();
    let mut store = open(&scratch);
    store.write("w", |world| world.add(batch)).unwrap();
    let stored = store.read("w", days).unwrap().remove(0);
    assert_eq!((stored.maps, stored.servers), expected);
}
