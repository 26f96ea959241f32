//! Parquet files read as their CSV exports do.

use polars_core::prelude::*;
use polars_io::parquet::write::ParquetWriter;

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
