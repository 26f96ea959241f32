//! Names come out as they went in, whatever the file's encoding.

use encoding_rs::{
    EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
};
use maplens_input::{FileForm, ReadOptions};

use crate::reader::*;

fn rows(names: &[&str], encoding: &'static Encoding) -> Vec<u8> {
    let text: String = names.iter().map(|name| format!("1741975200|7|{name}\n")).collect();
    encoding.encode(&text).0.into_owned()
}

fn read(
    parts: &[Vec<u8>],
    encoding: Option<&'static Encoding>,
) -> Result<(Vec<String>, String), String> {
    let file = [b"time|player|map\n".to_vec(), parts.concat()].concat();
    let reading =
        polls(file, &ReadOptions { form: FileForm { encoding, columns: None }, ..options() })?;
    let notes = reading.notes();
    Ok((
        reading
            .facts
            .into_iter()
            .filter_map(|fact| fact.map)
            .filter(|map| map != "ascii")
            .collect(),
        notes,
    ))
}

#[test]
fn the_encoding_is_guessed_and_named_even_after_a_long_stretch_of_ascii() {
    // The second byte of the letter ポ is the file's separator.
    let cases = [
        (SHIFT_JIS, &["ポート", "洞窟"][..]),
        (SHIFT_JIS, &["ゲフェン"]),
        (EUC_KR, &["프론테라"]),
        (GBK, &["普隆德拉"]),
        (WINDOWS_1251, &["Гавань"]),
        (WINDOWS_1252, &["Château d'Aube", "naïve"]),
    ];
    for (encoding, names) in cases {
        let (found, notes) =
            read(&[rows(&["ascii"; 20_000], UTF_8), rows(names, encoding)], None).unwrap();
        assert_eq!(found, names);
        assert_says(&notes, &[encoding.name(), "--encoding"]);
    }
}

#[test]
fn a_given_encoding_is_used_and_bytes_that_do_not_fit_it_are_a_bad_row() {
    assert_eq!(
        read(&[rows(&["Łódź"], WINDOWS_1250)], Some(WINDOWS_1250)),
        Ok((vec!["Łódź".into()], String::new()))
    );
    assert_says(
        &read(&[rows(&["Château"], WINDOWS_1252)], Some(UTF_8)).unwrap_err(),
        &["line 2", "not UTF-8"],
    );
}

#[test]
fn a_log_joined_from_utf_8_and_windows_1252_parts_reads_as_one() {
    let (old, new) = (rows(&["Höhle"; 3], WINDOWS_1252), rows(&["Höhle"], UTF_8));
    for parts in [[old.clone(), new.clone()], [new, old]] {
        assert_eq!(read(&parts, None).unwrap().0, ["Höhle"; 4]);
    }
}
