//! Parquet files read as their CSV exports do.

use polars_core::prelude::*;
use polars_io::parquet::write::ParquetWriter;

use crate::queries::querying;
use crate::reader::*;

const CSV: &str =
    "time,player,map\n2025-03-14 18:00:00,101,harbor\n2025-03-14 18:10:00,102,Château\n";

fn parquet(time: DataType, per_second: i64) -> Vec<u8> {
    let times =
        Column::new("Time".into(), [1_741_975_200 * per_second, 1_741_975_800 * per_second]);
    let columns = vec![
        Column::new("map".into(), ["harbor", "Château"]),
        Column::new("level".into(), [None, Some(1.5)]),
        Column::new("char_id".into(), [101.0, 102.0]),
        times.cast(&time).unwrap(),
    ];
    let mut bytes = Vec::new();
    let writer = ParquetWriter::new(&mut bytes).with_row_group_size(Some(1));
    writer.finish(&mut DataFrame::new(2, columns).unwrap()).unwrap();
    bytes
}

#[test]
fn typed_columns_give_the_rows_of_the_csv() {
    let expected = polls(CSV, &options()).unwrap().facts;
    let files = [
        parquet(DataType::Int64, 1),
        parquet(DataType::Datetime(TimeUnit::Microseconds, None), 1_000_000),
        parquet(DataType::Datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC)), 1000),
        gzip(parquet(DataType::Int64, 1000)),
    ];
    for file in files {
        assert_eq!(polls(file, &options()).unwrap().facts, expected);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_by_name() {
    let file = parquet(DataType::Int64, 1);
    assert_says(
        &polls(&file[..file.len() - 20], &options()).unwrap_err(),
        &["their.file", "Parquet"],
    );
}

/// The rows of a query, as DuckDB writes them.
fn from_duckdb(query: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.parquet");
    let copy = format!("COPY ({query}) TO '{}' (FORMAT parquet)", path.display());
    duckdb::Connection::open_in_memory().unwrap().execute_batch(&copy).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn a_zoned_time_is_read_whatever_the_number_of_rows() {
    // Rows are read 262,144 at a time, so each of these ends with a lone one.
    for rows in [1, 262_145] {
        let file = from_duckdb(&format!(
            "SELECT TIMESTAMPTZ '2025-03-14 19:00:00+01' AS time, 7 AS player, 'harbor' AS map \
             FROM range({rows})"
        ));
        let facts = polls(file, &options()).unwrap().facts;
        assert_eq!(facts.len(), rows);
        assert_eq!(facts[rows - 1].time, at("2025-03-14T18:00:00Z"));
    }
}

#[test]
fn decimals_of_every_width_are_their_numbers() {
    let csv = "time,event,map,player,value\n1741975200,tick,a,,1.25\n1741975200,enter,a,101,\n";
    let expected = events(csv, &options()).unwrap().facts;
    for digits in [7, 18, 38] {
        let file = from_duckdb(&format!(
            "SELECT 1741975200 AS time, event, 'a' AS map, player::DECIMAL({digits}, 3) AS player, \
             value::DECIMAL({digits}, 3) AS value \
             FROM (VALUES ('tick', NULL, 1.25), ('enter', 101, NULL)) AS rows(event, player, value)"
        ));
        assert_eq!(events(&file, &options()).unwrap().facts, expected, "{digits} digits");
        assert_eq!(events(&file, &querying("FROM rows")).unwrap().facts, expected);
    }
}

#[test]
fn a_date_column_joins_a_column_of_times_of_day() {
    let file = from_duckdb(
        "SELECT DATE '2025-03-14' AS date, TIME '18:00:00' AS time, 7::TINYINT AS player, \
         'harbor' AS map, [1, 2] AS status",
    );
    assert_eq!(polls(file, &options()).unwrap().facts[0].time, at("2025-03-14T18:00:00Z"));
}

#[test]
fn a_file_with_any_byte_damaged_is_read_or_refused_by_name() {
    let file = parquet(DataType::Datetime(TimeUnit::Microseconds, None), 1_000_000);
    // The lowest bit is a number's sign.
    for (place, bits) in
        (0..file.len()).flat_map(|place| [(place, 0x54), (place, 0x55), (place, 0x01)])
    {
        let mut damaged = file.clone();
        damaged[place] ^= bits;
        if let Err(message) = polls(damaged, &options()) {
            assert_says(&message, &["their.file"]);
        }
    }
}
