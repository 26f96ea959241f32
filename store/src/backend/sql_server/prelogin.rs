//! PRELOGIN (MS-TDS 2.2.6.5), in which a client and a server agree on encryption.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Values of the ENCRYPTION option.
pub(super) const LOGIN_ONLY: u8 = 0;
pub(super) const EVERYTHING: u8 = 1;
pub(super) const NO_TLS: u8 = 2;

/// Types of packet.
pub(super) const PRELOGIN: u8 = 0x12;
pub(super) const ANSWER: u8 = 4;

const HEADER_LEN: usize = 8;
const ENCRYPTION: u8 = 1;
const END_OF_OPTIONS: u8 = 0xff;

/// A whole message in one packet.
pub(super) fn packet(kind: u8, payload: &[u8]) -> io::Result<Vec<u8>> {
    let len = u16::try_from(HEADER_LEN + payload.len()).map_err(io::Error::other)?;
    let [high, low] = len.to_be_bytes();
    Ok([&[kind, 1, high, low, 0, 0, 1, 0], payload].concat())
}

/// The payload of the next packet.
pub(super) async fn read_packet(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut header = [0; HEADER_LEN];
    stream.read_exact(&mut header).await?;
    let len = usize::from(u16::from_be_bytes([header[2], header[3]]));
    let mut payload = vec![0; len.saturating_sub(HEADER_LEN)];
    stream.read_exact(&mut payload).await?;
    Ok(payload)
}

/// A message that gives a version and a wish for encryption.
pub(super) fn message(encryption: u8) -> Vec<u8> {
    // Each option is a token, an offset and a length.
    let options = [0, 0, 11, 0, 6, ENCRYPTION, 0, 17, 0, 1, END_OF_OPTIONS];
    [&options[..], &[16, 0, 0, 0, 0, 0, encryption]].concat()
}

/// Says how much should be encrypted, and gives the server's answer.
pub(super) async fn negotiate(
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    wish: u8,
) -> io::Result<Option<u8>> {
    stream.write_all(&packet(PRELOGIN, &message(wish))?).await?;
    stream.flush().await?;
    let answer = read_packet(stream).await?;
    let mut options = answer.chunks_exact(5).take_while(|option| option[0] != END_OF_OPTIONS);
    let offset =
        options.find(|option| option[0] == ENCRYPTION).map(|option| [option[1], option[2]]);
    Ok(offset.and_then(|offset| answer.get(usize::from(u16::from_be_bytes(offset))).copied()))
}
