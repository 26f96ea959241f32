//! TLS to a server that must show one particular certificate, as `ServerCertificate=` asks.
//!
//! tiberius can only verify a chain and a name, which the certificate from Microsoft's own recipe
//! never passes. So the TLS is ours, and tiberius is told that there is none.

#[cfg(test)]
mod tests;
mod verifier;

use std::io::{self, Cursor};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::version::TLS12;
use tokio_rustls::rustls::{ClientConnection, DEFAULT_VERSIONS};

pub(super) use self::verifier::PinnedCertificate;
use super::connect::Transport;
use super::prelogin::{self, ANSWER, EVERYTHING, LOGIN_ONLY, NO_TLS, PRELOGIN};

/// Encrypts everything on a new socket, and gives the stream for a client that asks for no TLS.
pub(super) async fn encrypt(
    socket: TcpStream,
    host: &str,
    certificate: PinnedCertificate,
    is_strict: bool,
) -> io::Result<Box<dyn Transport>> {
    // Only sent to the server as a hint: the name is not what is verified.
    let name = ServerName::try_from(host.to_owned())
        .or_else(|_| socket.peer_addr().map(|address| address.ip().into()))?;
    let tls = if is_strict {
        tls_then_prelogin(socket, name, certificate).await?
    } else {
        prelogin_then_tls(socket, name, certificate).await?
    };
    let (reader, writer) = tokio::io::split(tls);
    let answer = Cursor::new(prelogin::packet(ANSWER, &prelogin::message(NO_TLS))?);
    let writer = WithoutPrelogin { writer, is_past_it: false };
    Ok(Box::new(tokio::io::join(answer.chain(reader), writer)))
}

/// TDS 8.
async fn tls_then_prelogin(
    socket: TcpStream,
    name: ServerName<'static>,
    certificate: PinnedCertificate,
) -> io::Result<TlsStream<TcpStream>> {
    let mut config = certificate.client_config(DEFAULT_VERSIONS)?;
    config.alpn_protocols.push(b"tds/8.0".to_vec());
    let mut tls = TlsConnector::from(Arc::new(config)).connect(name, socket).await?;
    prelogin::negotiate(&mut tls, EVERYTHING).await?;
    Ok(tls)
}

/// TDS 7, which carries the handshake inside its own packets, and knows no TLS 1.3.
async fn prelogin_then_tls(
    mut socket: TcpStream,
    name: ServerName<'static>,
    certificate: PinnedCertificate,
) -> io::Result<TlsStream<TcpStream>> {
    if let None | Some(LOGIN_ONLY | NO_TLS) = prelogin::negotiate(&mut socket, EVERYTHING).await? {
        return Err(io::Error::other(
            "the server does not offer the TLS that ServerCertificate needs",
        ));
    }
    let config = Arc::new(certificate.client_config(&[&TLS12])?);
    let mut session =
        ClientConnection::new(Arc::clone(&config), name.clone()).map_err(io::Error::other)?;
    while session.is_handshaking() {
        let mut records = Vec::new();
        while session.wants_write() {
            session.write_tls(&mut records)?;
        }
        if !records.is_empty() {
            socket.write_all(&prelogin::packet(PRELOGIN, &records)?).await?;
        }
        let mut records = &prelogin::read_packet(&mut socket).await?[..];
        while !records.is_empty() && session.read_tls(&mut records)? > 0 {
            session.process_new_packets().map_err(io::Error::other)?;
        }
    }
    // The finished session takes the place of the one that the connector would begin.
    TlsConnector::from(config).connect_with(name, socket, |new| *new = session).await
}

/// Leaves out tiberius's first message, a PRELOGIN, since the server has had ours.
struct WithoutPrelogin<W> {
    writer: W,
    is_past_it: bool,
}

impl<W: AsyncWrite + Unpin> AsyncWrite for WithoutPrelogin<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if std::mem::replace(&mut self.is_past_it, true) {
            Pin::new(&mut self.writer).poll_write(context, bytes)
        } else {
            Poll::Ready(Ok(bytes.len()))
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_shutdown(context)
    }
}
