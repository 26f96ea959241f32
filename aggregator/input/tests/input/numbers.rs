//! Numbers are read under either decimal mark, and never under the wrong one.

use maplens_input::Action;

use crate::reader::*;

/// The nanoseconds of ticks, or the amounts of another event.
fn read(separator: char, event: &str, values: &[&str]) -> Result<Vec<u64>, String> {
    let rows = values.iter().map(|value| format!("1741977000~{event}~harbor~\"{value}\"\n"));
    let file = rows.fold("time~event~map~value\n".to_owned(), |file, row| file + &row);
    let actions = events(file.replace('~', &separator.to_string()), &options())?.actions();
    let amounts = actions.into_iter().map(|action| match action {
        Action::Tick { nanos: amount, .. } | Action::Measure(_, amount) => amount,
        other => panic!("{other:?} has no amount"),
    });
    Ok(amounts.collect())
}

#[test]
fn a_number_with_one_meaning_is_read_whatever_the_separator() {
    let spellings = [
        "1234.5",
        "1234,5",
        "1,234.5",
        "1.234,5",
        "1\u{a0}234,5",
        "1’234.5",
        "1.2345E+03",
        "１２３４.５",
    ];
    for separator in [',', ';', '\t'] {
        assert_eq!(read(separator, "tick", &spellings), Ok(vec![1_234_500; 8]));
        assert_eq!(read(separator, "tick", &["0,040", "0.040"]), Ok(vec![40; 2]));
        assert_eq!(read(separator, "memory", &["1.048.576", "1048576.0"]), Ok(vec![1 << 20; 2]));
    }
}

#[test]
fn the_other_numbers_of_a_file_show_what_a_lone_mark_means() {
    for separator in [',', ';', '\t'] {
        let first_of = |values: [&str; 2]| read(separator, "tick", &values).unwrap()[0];
        assert_eq!(first_of(["1,234", "2,5"]), 1234);
        assert_eq!(first_of(["1,234", "2.5"]), 1_234_000);
        assert_eq!(first_of(["1.234", "2,5"]), 1_234_000);
        assert_eq!(first_of(["1.234", "2.5"]), 1234);
    }
}

#[test]
fn a_columns_own_numbers_outweigh_those_of_another() {
    let file =
        "time;event;map;value;weight\n1741977000;tick;a;2.5;3.000\n1741977000;tick;a;2.500;1.800\n";
    let ticks = [3000, 1800].map(|weight| Action::Tick { nanos: 2500, weight });
    let reading = events(file, &options()).unwrap();
    assert_says(&reading.notes(), &["\"3.000\" was read as 3000"]);
    assert_eq!(reading.actions(), ticks);
}

#[test]
fn without_other_numbers_only_the_usual_reading_is_made() {
    assert_eq!(read(',', "tick", &["1.234"]), Ok(vec![1234]));
    assert_eq!(read(';', "tick", &["1,234"]), Ok(vec![1234]));
    assert_eq!(read(',', "mobs", &["1,000"]), Ok(vec![1000]));
    assert_eq!(read(';', "mobs", &["1.234"]), Ok(vec![1234]));
    for refused in [read(',', "tick", &["1,234"]), read(';', "mobs", &["1.000"])] {
        assert_says(&refused.unwrap_err(), &["line 2", "ambiguous"]);
    }
}

#[test]
fn what_is_no_amount_is_refused() {
    for value in ["", "NaN", "inf", "-5", "n/a", "#DIV/0!", "12 ms", "1,23,4", "1e30"] {
        for event in ["tick", "memory"] {
            assert_says(&read(',', event, &[value]).unwrap_err(), &["line 2", value]);
        }
    }
    assert_says(&read(',', "mobs", &["1.5"]).unwrap_err(), &["not a whole number"]);
}
