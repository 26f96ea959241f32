//! Small files, such as settings, are read whole in any encoding.

use maplens_input::{TextFile, read_text};

use crate::reader::assert_says;

fn read(bytes: impl AsRef<[u8]>) -> TextFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_text(file.path(), 1).unwrap()
}

#[test]
fn unicode_is_read_as_it_is_in_any_of_its_forms() {
    let text = "boss_maps = [\"Château\", \"ゲフェン\"]\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes_of: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes_of).collect();
    let forms: [Vec<u8>; 4] =
        [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for bytes in forms {
        let file = read(bytes);
        assert_eq!((file.text.as_str(), file.warning), (text, None));
    }
}

#[test]
fn another_encoding_is_guessed_however_late_it_shows() {
    let cases =
        [(encoding_rs::WINDOWS_1252, "Château d'Aube"), (encoding_rs::SHIFT_JIS, "ゲフェン")];
    for (encoding, name) in cases {
        let text = format!("{}boss_maps = [\"{name}\"]\n", "# a comment\n".repeat(50_000));
        let file = read(encoding.encode(&text).0);
        assert!(file.text == text, "{name}");
        assert_says(&file.warning.unwrap(), &[encoding.name()]);
    }
}

#[test]
fn a_file_over_the_limit_or_missing_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.json");
    assert_says(&read_text(&path, 1).unwrap_err().to_string(), &["policy.json"]);
    std::fs::File::create(&path).unwrap().set_len((1 << 20) + 1).unwrap();
    assert_says(&read_text(&path, 1).unwrap_err().to_string(), &["policy.json", "limit of 1 MiB"]);
}
