//! A file reads the same however it was saved.

use std::sync::atomic::{AtomicU64, Ordering};

use maplens_input::{Action, Field, MapTable, Progress};
use maplens_input::{HistoryKind, ReadOptions, read_history};
use maplens_spool::PlayerKey;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::reader::*;

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

pub fn forms_of(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (header, body) = clean.split_once('\n').unwrap();
    let (first_row, other_rows) = body.split_once('\n').unwrap();
    let with_bom = format!("\u{feff}{clean}");
    let quoted = each_line(clean, |line| format!("\"{}\"", line.replace(',', "\",\"")));
    let noted = each_line(body, |line| format!("\"one\n\n\"\"two\"\", three\",{line}"));
    let texts = [
        ("semicolons", clean.replace(',', ";")),
        ("tabs", clean.replace(',', "\t")),
        ("bars", clean.replace(',', " | ")),
        ("BOM", with_bom.clone()),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last line end", clean.trim_end().to_owned()),
        ("quotes after spaces", quoted.replace(',', ", ")),
        ("quotes", quoted),
        ("header in words", format!("{}\n{body}", header.to_uppercase().replace('_', " "))),
        ("title", format!("Map usage, March\nExported by: \"ops\n\n{clean}")),
        ("separator line", format!("sep=;\n{}", clean.replace(',', ";"))),
        ("blank rows", each_line(clean, |line| format!("{line}\n\n  \n,,"))),
        ("trailing separators", format!("{header}\n{}", body.replace('\n', ",\n"))),
        (
            "reversed columns",
            each_line(clean, |line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        ),
        ("extra column", format!("note,{header}\n{noted}")),
        ("joined files", format!("{header}\n{first_row}\n\u{feff}{header}\n{other_rows}")),
        ("nulls", clean.replace(",,", ",NULL,").replace(",\n", ",\\N\n")),
        ("comments", format!("# exported daily\n{header}\n{first_row}\n// restart\n{other_rows}")),
        ("code fence", format!("```csv\n{clean}```\n")),
    ];
    let (front, back) = clean.as_bytes().split_at(50);
    let mut forms = vec![
        ("UTF-16LE", utf16(&with_bom, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&with_bom, u16::to_be_bytes)),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(clean).0.into_owned()),
        ("gzip", gzip(clean)),
        ("gzip in two members", [gzip(front), gzip(back)].concat()),
        ("UTF-16 in gzip", gzip(utf16(&with_bom, u16::to_le_bytes))),
    ];
    forms.extend(texts.map(|(name, text)| (name, text.into_bytes())));
    forms
}

#[test]
fn a_poll_row_is_a_listing_of_the_hashed_player() {
    let key = PlayerKey::from_secret("salt");
    let reading = polls(POLLS, &ReadOptions { player_key: key, ..options() }).unwrap();
    let expected = Fact {
        time: at("2025-03-14T18:20:00Z"),
        server: "main".into(),
        map: Some("Château d'Aube".into()),
        instance: None,
        action: Action::Listed(key.hash("104")),
    };
    assert_eq!(reading.facts[9], expected);
    assert_eq!((reading.report.rows, reading.notes().as_str()), (12, ""));
}

#[test]
fn every_saved_form_gives_the_rows_of_the_clean_file() {
    for (clean, read) in [(POLLS, polls as fn(Vec<u8>, &_) -> _), (EVENTS, events)] {
        let expected = read(clean.into(), &options()).unwrap().facts;
        for (form, bytes) in forms_of(clean) {
            assert_eq!(
                read(bytes, &options()).map(|got| got.facts),
                Ok(expected.clone()),
                "{form}"
            );
        }
    }
}

#[test]
fn json_lines_give_the_rows_of_the_same_log_as_csv() {
    let json = include_str!("../../../../sample-data/files/events.jsonl");
    let expected = events(EVENTS, &options()).unwrap().facts;
    let decorated = json.replace("{\"time\"", "{\"tags\":[{\"map\":1}],\"weight2\":null,\"Time\"");
    for text in [json, &decorated, &format!("\u{feff}// east\r\n\r\n{json}")] {
        assert_eq!(events(text, &options()).unwrap().facts, expected);
    }
}

#[test]
fn a_structured_loggers_lines_are_read_without_flags() {
    let expected =
        events("time,event,map,player\n2025-03-14T18:00:00Z,enter,harbor,101", &options());
    let values = r#""Event":"Enter","MapName":"harbor","CharId":101"#;
    for line in [
        format!(r#"{{"@t":"2025-03-14T18:00:00.0000000Z","@mt":"{{Event}}",{values}}}"#),
        format!(r#"{{"Timestamp":"2025-03-14T19:00:00+01:00","Properties":{{{values}}}}}"#),
    ] {
        assert_eq!(events(line, &options()).unwrap().facts, expected.as_ref().unwrap().facts);
    }
}

#[test]
fn columns_are_found_by_common_names_or_by_flags() {
    let expected = polls(POLLS, &options()).unwrap().facts;
    let headed = |header| POLLS.replace("time,player,map", header);
    assert_eq!(polls(headed("Timestamp, char ,Zone Name"), &options()).unwrap().facts, expected);

    let german = headed("Zeit,Spieler,Karte");
    assert_says(&polls(&german, &options()).unwrap_err(), &["line 1", "\"Zeit\"", "--time-column"]);
    let mut flags = naming(Field::Time, "zeit");
    flags.form.named_columns.push((Field::Player, "Spieler".into()));
    flags.form.named_columns.push((Field::Map, "KARTE".into()));
    assert_eq!(polls(&german, &flags).unwrap().facts, expected);
    assert_says(&polls(POLLS, &flags).unwrap_err(), &["--time-column names \"zeit\""]);
}

#[test]
fn maps_that_differ_only_in_their_apostrophes_are_pointed_out() {
    let curled = polls(POLLS.replacen('\'', "’", 1), &options()).unwrap();
    assert_says(
        &curled.notes(),
        &["\"Château d'Aube\" and \"Château d’Aube\" were read as two maps"],
    );
}

#[test]
fn a_json_array_gives_the_rows_of_its_objects_however_it_is_laid_out() {
    let json = include_str!("../../../../sample-data/files/events.jsonl");
    let json = json.replace("{\"time\"", r#"{"note":"}\"{","time""#);
    let objects: Vec<serde_json::Value> =
        json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = events(EVENTS, &options()).unwrap().facts;
    let layouts = [
        serde_json::to_string(&objects).unwrap(),
        serde_json::to_string_pretty(&objects).unwrap(),
        format!("// exported\n```json\n{:#}\n```\n", serde_json::json!(objects)),
        objects.iter().map(|object| format!("{object:#}\n")).collect(),
    ];
    for text in layouts {
        assert_eq!(events(text, &options()).unwrap().facts, expected);
    }
}

#[test]
fn a_json_array_on_one_line_may_be_longer_than_a_line() {
    let objects = [r#"{"time":1741975200,"player":7,"map":"harbor"}"#; 30_000].join(",");
    assert_eq!(polls(format!("[{objects}]"), &options()).unwrap().report.rows, 30_000);
}

#[test]
fn progress_counts_the_bytes_on_disk() {
    #[derive(Default)]
    struct Counts([AtomicU64; 2]);
    impl Progress for Counts {
        fn begin(&self, _: &str, total: u64) {
            self.0[0].store(total, Ordering::Relaxed);
        }
        fn advance(&self, units: u64) {
            self.0[1].fetch_add(units, Ordering::Relaxed);
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let packed = gzip(POLLS);
    let counts = Counts::default();
    std::fs::write(&file, &packed).unwrap();
    read_history(
        HistoryKind::Presence,
        file.path(),
        &options(),
        &mut MapTable::default(),
        &counts,
        &mut |_, _| Ok(()),
    )
    .unwrap();
    assert_eq!(counts.0.map(AtomicU64::into_inner), [packed.len() as u64; 2]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_that_a_csv_writer_quotes_comes_back_whole(
        names in prop::collection::vec("[<=@龍\"][a-c,;|\t\n\"' é]{0,8}[z\"]", 1..8),
        separator in prop::sample::select(b",;\t|".to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["map", "time", "player"]).unwrap();
        for (player, name) in names.iter().enumerate() {
            writer.write_record([name, "1741975200", &player.to_string()]).unwrap();
        }
        let reading = polls(writer.into_inner().unwrap(), &options()).unwrap();
        let read: Vec<_> = reading.facts.into_iter().filter_map(|fact| fact.map).collect();
        prop_assert_eq!(read, names);
    }

    #[test]
    fn a_damaged_file_is_either_read_or_refused_by_name(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[\"\n,;:.{TZé龍+ 0-9-]{0,3}"), 1..12),
        is_json: bool,
    ) {
        let json = include_str!("../../../../sample-data/files/events.jsonl");
        let mut bytes = Vec::from(if is_json { json } else { EVENTS });
        for (place, text) in edits {
            let place = place.index(bytes.len());
            bytes.splice(place..=place, text.bytes());
        }
        match events(bytes, &skipping()) {
            Ok(reading) => prop_assert_eq!(reading.report.rows, reading.facts.len() as u64),
            Err(message) => prop_assert!(message.contains("their.file")),
        }
    }
}
