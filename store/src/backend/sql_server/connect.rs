//! Reaches a server and signs in.

use tiberius::error::Error;
use tiberius::{AuthMethod, Config, EncryptionLevel, SqlBrowser};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use crate::ConnectionString;
use crate::connection_string::{Encrypt, Endpoint};

pub(super) type Client = tiberius::Client<Compat<TcpStream>>;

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
    let (encryption, verify) = match target.encrypt {
        Encrypt::Strict => (EncryptionLevel::Strict, true),
        Encrypt::Mandatory => (EncryptionLevel::Required, !target.trust_certificate),
        // .NET verifies a certificate only where the whole session is encrypted. tiberius must be
        // told which it will be before it connects.
        Encrypt::Optional => match offered_encryption(open_socket(target).await?).await? {
            Some(LOGIN_ONLY) => (EncryptionLevel::Off, false),
            Some(NO_TLS) => (EncryptionLevel::NotSupported, false),
            _ => (EncryptionLevel::Required, !target.trust_certificate),
        },
    };
    let mut config = Config::new();
    config.host(&target.host);
    config.encryption(encryption);
    if !verify {
        config.trust_cert();
    }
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
    Client::connect(config, open_socket(target).await?.compat_write()).await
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

/// Values of PRELOGIN's ENCRYPTION option (MS-TDS 2.2.6.5).
const LOGIN_ONLY: u8 = 0;
const NO_TLS: u8 = 2;

/// What a server answers to a client that asks for no more than an encrypted login.
async fn offered_encryption(mut socket: TcpStream) -> Result<Option<u8>, Error> {
    const ENCRYPTION: u8 = 1;
    const END_OF_OPTIONS: u8 = 0xff;
    let header = [0x12, 1, 0, 26, 0, 0, 1, 0];
    // Each option is a token, an offset and a length: the client's version, then its wish.
    let options = [0, 0, 11, 0, 6, ENCRYPTION, 0, 17, 0, 1, END_OF_OPTIONS];
    let values = [16, 0, 0, 0, 0, 0, LOGIN_ONLY];
    socket.write_all(&[&header[..], &options, &values].concat()).await?;

    let mut header = [0; 8];
    socket.read_exact(&mut header).await?;
    let len = usize::from(u16::from_be_bytes([header[2], header[3]]));
    let mut answer = vec![0; len.saturating_sub(header.len())];
    socket.read_exact(&mut answer).await?;
    let mut options = answer.chunks_exact(5).take_while(|option| option[0] != END_OF_OPTIONS);
    let offset =
        options.find(|option| option[0] == ENCRYPTION).map(|option| [option[1], option[2]]);
    Ok(offset.and_then(|offset| answer.get(usize::from(u16::from_be_bytes(offset))).copied()))
}
