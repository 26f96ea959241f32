//! Against a mock that speaks TDS 8 as far as the first message after PRELOGIN.

use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::rustls::version::TLS13;
use tokio_rustls::rustls::{ServerConfig, SupportedProtocolVersion};

use super::*;

/// Made for these tests, as Microsoft's recipe does it: self-signed, a CA, no subjectAltName.
const CERTIFICATE: &str = "\
-----BEGIN CERTIFICATE-----
MIIBMDCB46ADAgECAhRBVblzCBxZDPL8S+Kp8/cc54WzCDAFBgMrZXAwDjEMMAoG
A1UEAwwDc3FsMB4XDTI2MTIyNTE1MDQxNFoXDTI2MTIyNjE1MDQxNFowDjEMMAoG
A1UEAwwDc3FsMCowBQYDK2VwAyEAiw4+7gV5EyK+PVeSAXrU0KENfVQyUJnLy5qA
5weZHF+jUzBRMB0GA1UdDgQWBBTWyxwFX0raDvYMSy3+MsuKHGQrOjAfBgNVHSME
GDAWgBTWyxwFX0raDvYMSy3+MsuKHGQrOjAPBgNVHRMBAf8EBTADAQH/MAUGAytl
cANBADUyQg6BB4wR7AvoWUAicg8q+iAxCVu0cle8+BeP1w/J6Fm8rVCV8hL6hjHg
dNgi9pd+6hjd8ACJLTNBNe5EEg8=
-----END CERTIFICATE-----
";
const OTHER_CERTIFICATE: &str = "\
-----BEGIN CERTIFICATE-----
MIIBMDCB46ADAgECAhQ8RbdMdACrCsPDLzLd1TGnNcR6VjAFBgMrZXAwDjEMMAoG
A1UEAwwDc3FsMB4XDTI2MTIyNTE1MDQxNFoXDTI2MTIyNjE1MDQxNFowDjEMMAoG
A1UEAwwDc3FsMCowBQYDK2VwAyEA70ao9CQyCvCuSriHlKMqHjZnfBm6hTRT5eC7
565bjVujUzBRMB0GA1UdDgQWBBRefBKyQo5tMZ2BxKQdAR0vnFBCGDAfBgNVHSME
GDAWgBRefBKyQo5tMZ2BxKQdAR0vnFBCGDAPBgNVHRMBAf8EBTADAQH/MAUGAytl
cANBAASrkQybXT+TaWwpF2fHBg2UMk0pNdHp6SsE36JYn0i3YMSbhxyBoIbiIPGs
JAw5M590RDldgUGmA5DzbUa/0gM=
-----END CERTIFICATE-----
";

/// The Ed25519 keys of the two, in PKCS #8.
fn key(is_the_other: bool) -> PrivateKeyDer<'static> {
    let base64 = if is_the_other {
        "MC4CAQAwBQYDK2VwBCIEIBT7FmaibbLOIJWMqFzmeu8jWmR3QPvaOA+md/KaH5gi"
    } else {
        "MC4CAQAwBQYDK2VwBCIEIAUIXsPEiKMCUaRjTtW+y+RKFYkqdy+Wq7WR6Yfsm9A3"
    };
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{base64}\n-----END PRIVATE KEY-----\n");
    PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap()
}

fn pin(content: &[u8]) -> Result<PinnedCertificate, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    PinnedCertificate::read(file.path())
}

/// Sends a PRELOGIN and a login as tiberius would. Gives what the server got after the PRELOGIN.
async fn sign_in(
    pinned: &[u8],
    (shown, key): (&str, PrivateKeyDer<'static>),
    version: &'static SupportedProtocolVersion,
) -> io::Result<Vec<u8>> {
    let key = aws_lc_rs::default_provider().key_provider.load_private_key(key).unwrap();
    let shown = CertificateDer::from_pem_slice(shown.as_bytes()).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_protocol_versions(&[version])
        .unwrap()
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(vec![shown], key))));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let socket = TcpStream::connect(listener.local_addr()?).await?;
    let server = async {
        let mut tls =
            TlsAcceptor::from(Arc::new(config)).accept(listener.accept().await?.0).await?;
        prelogin::read_packet(&mut tls).await?;
        tls.write_all(&prelogin::packet(ANSWER, &prelogin::message(EVERYTHING))?).await?;
        prelogin::read_packet(&mut tls).await
    };
    let client = async {
        let mut stream = encrypt(socket, "sql", pin(pinned).unwrap(), true).await?;
        assert_eq!(prelogin::negotiate(&mut stream, NO_TLS).await?, Some(NO_TLS));
        stream.write_all(&prelogin::packet(0x10, b"login")?).await?;
        io::Result::Ok(stream)
    };
    let (got, stream) = tokio::join!(server, client);
    stream.and(got)
}

#[tokio::test]
async fn the_pinned_certificate_is_accepted_however_its_file_was_saved() {
    let der = CertificateDer::from_pem_slice(CERTIFICATE.as_bytes()).unwrap();
    let from_notepad = format!("\u{feff}{}", CERTIFICATE.replace('\n', "\r\n"));
    for file in [CERTIFICATE.as_bytes(), from_notepad.as_bytes(), &der] {
        for version in [&TLS12, &TLS13] {
            assert_eq!(sign_in(file, (CERTIFICATE, key(false)), version).await.unwrap(), b"login");
        }
    }
    assert!(pin(b"no certificate").unwrap_err().contains("PEM or DER"));
}

#[tokio::test]
async fn a_server_without_the_pinned_certificates_key_is_refused() {
    for version in [&TLS12, &TLS13] {
        for (shown, cause) in [(OTHER_CERTIFICATE, "not the one"), (CERTIFICATE, "BadSignature")] {
            let refusal = sign_in(CERTIFICATE.as_bytes(), (shown, key(true)), version).await;
            let refusal = refusal.unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
