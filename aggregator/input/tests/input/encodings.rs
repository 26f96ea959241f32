//! Names come out as they went in, whatever the file's encoding.

use encoding_rs::{
    EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16LE, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
};
use maplens_input::{FileForm, ReadOptions};

use crate::reader::*;

fn file_of(names: &[&str], encoding: &'static Encoding) -> Vec<u8> {
    let rows: String = names.iter().map(|name| format!("1741975200|7|{name}\n")).collect();
    encoding.encode(&format!("time|player|map\n{rows}")).0.into_owned()
}

fn given(encoding: &'static Encoding) -> ReadOptions {
    ReadOptions { form: FileForm { encoding: Some(encoding), ..FileForm::default() }, ..options() }
}

#[test]
fn the_guessed_encoding_is_named() {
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
        let reading = polls(file_of(names, encoding), &options()).unwrap();
        assert_says(&reading.notes(), &[encoding.name(), "--encoding"]);
        assert_eq!(reading.maps(), names);
    }
}

#[test]
fn a_given_encoding_is_used_without_a_warning() {
    let reading = polls(file_of(&["Łódź"], WINDOWS_1250), &given(WINDOWS_1250)).unwrap();
    assert_eq!(reading.notes(), "");
    assert_eq!(reading.maps(), ["Łódź"]);
}

#[test]
fn bytes_that_do_not_fit_the_given_encoding_are_a_bad_row() {
    let message = polls(file_of(&["Château"], WINDOWS_1252), &given(UTF_8)).unwrap_err();
    assert_says(&message, &["line 2", "not UTF-8"]);
}

#[test]
fn an_accent_that_comes_too_late_for_the_guess_needs_the_flag() {
    let file = file_of(&[&["harbor"; 20_000][..], &["Château"]].concat(), WINDOWS_1252);
    assert_says(&polls(&file, &options()).unwrap_err(), &["line 20002", "--encoding"]);
    assert_eq!(polls(&file, &given(WINDOWS_1252)).unwrap().maps()[20_000], "Château");
}

#[test]
fn utf_16_without_a_mark_needs_the_flag() {
    let file: Vec<_> = POLLS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_says(&polls(&file, &options()).unwrap_err(), &["--encoding", "utf-16le"]);
    assert_eq!(polls(&file, &given(UTF_16LE)).unwrap().report.rows, 12);
}
