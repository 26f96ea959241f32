//! Feeds the frame reader arbitrary bytes: bare, and behind a header whose checksums hold.
#![no_main]

use maplens_spool::{Frame, FrameReader, Item, ReadError, encode};

fn encoded(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(frame, &mut bytes).expect("a small frame encodes");
    bytes
}

fn frames(bytes: &[u8]) -> Vec<Option<Frame>> {
    let whole = |item| if let Ok(Item::Frame(raw)) = item { Some(raw.decode()) } else { None };
    FrameReader::new(bytes).filter_map(whole).collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut forged = encoded(&Frame::default())[..22].to_vec();
    forged.extend((data.len() as u32).to_le_bytes());
    forged.extend(crc32fast::hash(data).to_le_bytes());
    forged.extend(crc32fast::hash(&forged).to_le_bytes());
    forged.extend(data);

    // The frame is found behind any rubbish, unless that holds a newer format's header, at which
    // reading stops. Whatever decodes survives a round trip.
    let file = [data, &forged].concat();
    let found = frames(&file);
    let is_newer = || FrameReader::new(&*file).any(|item| matches!(item, Err(ReadError::Newer(_))));
    assert!(!found.is_empty() || is_newer());
    for frame in found.into_iter().flatten() {
        assert_eq!(frames(&encoded(&frame)), [Some(frame)]);
    }
});
