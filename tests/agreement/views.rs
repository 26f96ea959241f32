//! The views are written once, and must mean the same in both dialects.

use maplens_sample::{Simulation, SimulationError};

use crate::released_formats::unpacked;
use crate::sandbox::TestStore;

/// The back ends add fractions up in different orders.
fn is_same(found: &str, expected: &str) -> bool {
    match (found.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(found), Ok(expected)) => (found - expected).abs() <= 1e-9 * expected.abs(),
        _ => found == expected,
    }
}

fn rows(store: &TestStore, view: &str) -> Vec<Vec<String>> {
    let mut rows = store.sql(&[&format!("SELECT * FROM maplens.{view}")]);
    rows.sort();
    rows
}

#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_every_view_gives_the_rows_that_it_gives_on_duckdb() {
    // The fixture has a world of each origin, and the simulation adds stalls.
    let sandbox = unpacked(2);
    Simulation::small().run::<SimulationError>(&sandbox.path("simulated"), |_| Ok(())).unwrap();
    sandbox.ok("collect simulated --world simulated --store old.duckdb");
    let duckdb = TestStore::duckdb(&sandbox.path("old.duckdb"));
    let server = TestStore::sql_server();
    let mut copy = sandbox.command("db copy --store old.duckdb --to");
    assert!(copy.arg(&server.location).output().unwrap().status.success());

    // Three views only serve the others, through which they are compared.
    let views = "SELECT view_name FROM duckdb_views() \
                 WHERE NOT internal AND view_name NOT IN ('shown_maps', 'observing_runs', 'process_days')";
    let views = duckdb.sql(&[views]).concat();
    assert!(views.len() > 5, "{views:?}");
    for view in views {
        let expected = rows(&duckdb, &view);
        let found = rows(&server, &view);
        assert!(!expected.is_empty(), "{view} is empty");
        assert_eq!(found.len(), expected.len(), "{view}");
        for (found, expected) in found.iter().zip(&expected) {
            let mut cells = found.iter().zip(expected);
            let agree = cells.all(|(found, expected)| is_same(found, expected));
            assert!(agree, "{view}: {found:?}, not {expected:?}");
        }
    }
}
