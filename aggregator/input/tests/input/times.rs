//! Times are read rightly, or not at all.

use chrono_tz::Tz;
use maplens_input::ReadOptions;
use maplens_summary::{Calendar, Timestamp};

use crate::reader::*;

fn file_of(times: &[&str]) -> String {
    times.iter().fold("time;player;map\n".into(), |file, time| file + time + ";7;harbor\n")
}

fn read(times: &[&str], options: &ReadOptions) -> Result<Vec<Timestamp>, String> {
    Ok(polls(file_of(times), options)?.facts.iter().map(|fact| fact.time).collect())
}

fn in_new_york() -> ReadOptions {
    ReadOptions { calendar: Calendar(Tz::America__New_York), ..options() }
}

fn by_format(format: &str) -> ReadOptions {
    ReadOptions { time_format: Some(format.into()), ..in_new_york() }
}

#[test]
fn every_spelling_of_an_instant_is_that_instant() {
    let spellings = [
        "2025-03-14T18:30:00Z",
        "2025-03-14t18:30z",
        "2025-03-14 18:30:00 UTC",
        "2025-03-15T00:00:00+05:30",
        "2025-03-14 19:30:00.000000 +0100",
        "2025-03-14 15:30:00-03",
        "2025-03-14 20:30 GMT+2",
        "Fri, 14 Mar 2025 18:30:00 GMT",
        "14/Mar/2025:18:30:00 +0000",
        "20250314T183000Z",
        "1741977000",
        "1741977000.0",
        "1741977000000",
        "1741977000000000",
        "1741977000000000000",
        "/Date(1741977000000+0100)/",
        "133864506000000000",
        "Fri Mar 14 18:30:00 UTC 2025",
        "Fri Mar 14 07:30:00 PM CET 2025",
        "Fri 14 Mar 2025 02:30:00 PM EDT",
        "Fri Mar 14 21:30:00 +03 2025",
        "2025-03-14 18:30:00 +0000 UTC",
        "2025-03-14 19:30:00.000000001 +0100 CET m=+12.000000001",
        "Fri Mar 14 2025 19:30:00 GMT+0100 (Central European Standard Time)",
        "2025-03-14T19:30+01:00[Europe/Berlin]",
        // Without a zone, and so in New York.
        "2025-03-14 14:30",
        "2025/3/14 2:30:00 PM",
        "March 14, 2025 2:30pm",
        "14-Mar-25 14:30",
        "14.03.2025, 14:30:00",
        "14/03/2025 14:30",
        "3/14/25 2:30 PM",
        "20250314143000",
        "638775594000000000",
        "45730.60417",
        "45730,6041666667",
        "Fri Mar 14 14:30:00 2025",
        "2025-03-14 오후 2:30:00",
        "2025. 3. 14. 오후 2:30",
        "2025年3月14日 午後2:30",
        "2025/3/14 下午 02:30:00",
        "14/03/2025 02:30:00 p. m.",
        "14/03/2025 2:30:00 CH",
        "3/14/2025 2:30:00\u{202f}PM",
    ];
    for spelling in spellings {
        assert_eq!(
            read(&[spelling], &in_new_york()),
            Ok(vec![at("2025-03-14T18:30:00Z")]),
            "{spelling}"
        );
    }
    let fractions = ["2025-03-14 00:00:00,25", "1741910400.25", "2025-03-14 12:00:00.2509 AM"];
    assert_eq!(read(&fractions, &options()), Ok(vec![at("2025-03-14T00:00:00.250Z"); 3]));
}

#[test]
fn what_is_not_surely_a_time_is_refused() {
    let wrong = [
        "2025-02-30 12:00",
        "2025-03-14 25:00",
        "2025-03-14 13:00 PM",
        "2025-03-14",
        "18:30:00",
        "2025-03-14 18:30 CST",
        "31/31/2025 18:30",
        "1.74198E+12",
        "3600",
        "1970-01-01 00:00:00",
        "2205-03-14 18:30",
    ];
    for time in wrong {
        assert_says(&read(&["1741977000", time], &options()).unwrap_err(), &["line 3", time]);
    }
}

#[test]
fn the_zone_of_times_without_one_is_stated() {
    let file = file_of(&["2025-03-14 18:30"]);
    assert_says(&polls(&file, &in_new_york()).unwrap().notes(), &["read as America/New_York"]);
    let headed = polls(file.replace("time", "Time (UTC)"), &in_new_york()).unwrap();
    assert_eq!(headed.facts[0].time, at("2025-03-14T18:30:00Z"));
}

#[test]
fn a_date_column_completes_a_time_of_day() {
    let json = r#"{"date":"2025-03-14","time":"18:30","player":7,"map":"harbor"}"#;
    for file in ["date,time,player,map\n14/03/2025,18:30,7,harbor\n", json] {
        assert_eq!(polls(file, &options()).unwrap().facts[0].time, at("2025-03-14T18:30:00Z"));
    }
}

#[test]
fn a_later_row_settles_whether_the_day_or_the_month_is_first() {
    let first_of = |later| read(&["01/02/2025 00:00", later], &options()).unwrap()[0];
    assert_eq!(first_of("13/02/2025 00:00"), at("2025-02-01T00:00:00Z"));
    assert_eq!(first_of("01/13/2025 00:00"), at("2025-01-02T00:00:00Z"));
}

#[test]
fn ambiguous_dates_are_refused_with_a_format_that_reads_them() {
    for time in
        ["01/02/2025 09:05", "01/02/25 09:05:07.5", "1-2-2025 9:05:07 PM", "01/02/2025T09:05Z"]
    {
        let message = read(&[time], &skipping()).unwrap_err();
        assert_says(&message, &["line 2", "ambiguous", "day first or month first"]);
        let suggested =
            message.split_once("--time-format \"").unwrap().1.split('"').next().unwrap();
        let time = read(&[time], &by_format(suggested)).unwrap()[0];
        assert_eq!(in_new_york().calendar.day_of(time).to_string(), "2025-02-01");
    }
}

#[test]
fn dates_in_two_orders_are_refused() {
    let mixed = read(&["13/02/2025 00:00", "02/14/2025 00:00"], &options()).unwrap_err();
    assert_says(&mixed, &["line 3", "02/14/2025", "--time-format"]);
}

#[test]
fn a_format_keeps_the_zone_that_the_text_gives() {
    let cases = [
        ("%s", "1741977000"),
        ("%Y-%m-%d %p %I:%M", "2025-03-14 오후 2:30"),
        ("%d.%m.%Y %H:%M %z", "14.03.2025 19:30 +0100"),
        ("%Y-%m-%dT%H:%M:%SZ", "2025-03-14T18:30:00Z"),
        ("%m/%d/%y %H:%M:%S", "03/14/25 14:30:00"),
    ];
    for (format, time) in cases {
        assert_eq!(
            read(&[time], &by_format(format)),
            Ok(vec![at("2025-03-14T18:30:00Z")]),
            "{format}"
        );
    }
    let refusal = |format| read(&["03/14/25 14:30"], &by_format(format)).unwrap_err();
    assert_says(&refusal("%m/%d/%Y %H:%M"), &["year 25"]);
    assert_says(&refusal("%d/%m/%y %H:%M"), &["line 2", "does not fit --time-format"]);
    assert_says(&refusal("MM/dd/yy HH:mm"), &["strftime"]);
    assert_says(&refusal("%m/%d/%y %H:%M %Z"), &["%z"]);
}

#[test]
fn a_time_that_the_clocks_skipped_is_refused() {
    let message = read(&["2025-03-09 02:30"], &in_new_york()).unwrap_err();
    assert_says(&message, &["line 2", "does not exist in America/New_York"]);
}

#[test]
fn a_repeated_hour_is_read_by_the_order_of_the_rows_or_refused() {
    let on_the_night = |clocks: &[&str]| {
        let times: Vec<_> = clocks.iter().map(|clock| format!("2025-11-02 {clock}")).collect();
        read(&times.iter().map(String::as_str).collect::<Vec<_>>(), &in_new_york())
    };
    let expected = ["04:50", "05:10", "05:50", "06:10", "06:50", "07:10"];
    assert_eq!(
        on_the_night(&["00:50", "01:10", "01:50", "01:10", "01:50", "02:10"]),
        Ok(expected.map(|clock| at(&format!("2025-11-02T{clock}:00Z"))).to_vec())
    );
    let only_one_pass = ["00:50", "01:10", "02:10"];
    let newest_first = ["02:10", "01:50", "01:10", "00:50"];
    let two_steps_back = ["01:50", "01:10", "01:40", "01:20"];
    for clocks in [&only_one_pass[..], &newest_first, &two_steps_back] {
        assert_says(&on_the_night(clocks).unwrap_err(), &["comes twice in America/New_York"]);
    }
}

#[test]
fn a_short_name_of_several_zones_is_read_in_the_zone_that_the_user_names() {
    let in_zone = |zone| ReadOptions { input_zone: Some(zone), ..options() };
    let text = ["Tue Jan 14 12:00:00 CST 2025"];
    assert_says(&read(&text, &options()).unwrap_err(), &["--input-timezone"]);
    assert_eq!(read(&text, &in_zone(Tz::America__Chicago)), Ok(vec![at("2025-01-14T18:00:00Z")]));
    assert_eq!(read(&text, &in_zone(Tz::Asia__Shanghai)), Ok(vec![at("2025-01-14T04:00:00Z")]));
}

#[test]
fn a_spreadsheets_day_number_joins_its_time_of_day() {
    for cells in ["45730,18:00", "45730,0.75", "2025-03-14,0.75"] {
        let file = format!("date,time,player,map\n{cells},7,harbor\n");
        assert_eq!(polls(file, &options()).unwrap().facts[0].time, at("2025-03-14T18:00:00Z"));
    }
}

#[test]
fn a_row_dated_in_the_future_is_a_bad_row() {
    let in_three_days = (chrono::Utc::now() + chrono::Days::new(3)).to_rfc3339();
    let times = ["2025-03-01T18:00:00Z", &in_three_days];
    assert_says(&read(&times, &options()).unwrap_err(), &["line 3", "in the future"]);
    assert_eq!(read(&times, &skipping()), Ok(vec![at("2025-03-01T18:00:00Z")]));
}

#[test]
fn a_short_name_is_not_read_as_the_one_zone_that_uses_it_in_summer() {
    let message = read(&["2025-07-14 12:00 PST"], &options()).unwrap_err();
    assert_says(&message, &["several zones", "--input-timezone"]);
}
