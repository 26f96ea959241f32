//! Reaches a server and signs in.

use std::io;

use tiberius::error::Error;
use tiberius::{AuthMethod, Config, EncryptionLevel, SqlBrowser};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::pinned::{self, PinnedCertificate};
use super::prelogin::{LOGIN_ONLY, NO_TLS, negotiate};
use crate::ConnectionString;
use crate::connection_string::{Encrypt, Endpoint};

pub(super) type Client = tiberius::Client<Compat<Box<dyn Transport>>>;

/// A socket, with or without TLS of our own.
pub(super) trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

/// The caller bounds the time that it takes.
pub(super) async fn connect(target: &ConnectionString) -> Result<Client, Error> {
    match sign_in(target).await {
        // Azure SQL and availability groups name the server that holds the database.
        Err(Error::Routing { host, port }) => {
            let host = host.split('\\').next().unwrap_or(&host).to_owned();
            sign_in(&ConnectionString { host, endpoint: Endpoint::Port(port), ..target.clone() })
                .await
        }
        signed_in => signed_in,
    }
}

async fn sign_in(target: &ConnectionString) -> Result<Client, Error> {
    let mut config = Config::new();
    config.host(&target.host);
    target.name_in_certificate.iter().for_each(|name| config.hostname_in_certificate(name));
    target.database.iter().for_each(|name| config.database(name));
    target.workstation.iter().for_each(|name| config.client_name(name));
    config.authentication(AuthMethod::sql_server(&target.user, &target.password));
    config.application_name(&target.application);
    config.readonly(target.read_only);
    config.packet_size(target.packet_size);
    // Ours cover sending too, which these do not.
    config.handshake_timeout(None);
    config.command_timeout(None);
    let transport: Box<dyn Transport> = if let Some(path) = &target.pinned_certificate {
        let certificate = PinnedCertificate::read(path).map_err(|why| {
            io::Error::other(format!("the file that ServerCertificate names {why}"))
        })?;
        config.encryption(EncryptionLevel::NotSupported);
        let is_strict = target.encrypt == Encrypt::Strict;
        pinned::encrypt(open_socket(target).await?, &target.host, certificate, is_strict).await?
    } else {
        let (encryption, verify) = choose_encryption(target).await?;
        config.encryption(encryption);
        if !verify {
            config.trust_cert();
        }
        Box::new(open_socket(target).await?)
    };
    Client::connect(config, transport.compat_write()).await
}

/// How much to encrypt, and whether to verify the certificate.
async fn choose_encryption(target: &ConnectionString) -> Result<(EncryptionLevel, bool), Error> {
    Ok(match target.encrypt {
        Encrypt::Strict => (EncryptionLevel::Strict, true),
        Encrypt::Mandatory => (EncryptionLevel::Required, !target.trust_certificate),
        // .NET verifies a certificate only where the whole session is encrypted. tiberius must be
        // told which it will be before it connects.
        Encrypt::Optional => match negotiate(&mut open_socket(target).await?, LOGIN_ONLY).await? {
            Some(LOGIN_ONLY) => (EncryptionLevel::Off, false),
            Some(NO_TLS) => (EncryptionLevel::NotSupported, false),
            _ => (EncryptionLevel::Required, !target.trust_certificate),
        },
    })
}

async fn open_socket(target: &ConnectionString) -> Result<TcpStream, Error> {
    let mut address = Config::new();
    let is_ipv6 = target.host.contains(':');
    address.host(if is_ipv6 { format!("[{}]", target.host) } else { target.host.clone() });
    match &target.endpoint {
        Endpoint::Port(port) => address.port(*port),
        Endpoint::Instance(name) => address.instance_name(name),
    }
    address.multi_subnet_failover(target.multi_subnet);
    TcpStream::connect_named(&address).await
}
