//! Accepts one certificate, from a server that proves that it holds its key.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::crypto::{
    CryptoProvider, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{
    ClientConfig, DigitallySignedStruct, Error, SignatureScheme, SupportedProtocolVersion,
};

/// Far more than any certificate, so that a wrong file is not read whole.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(in crate::backend::sql_server) struct PinnedCertificate {
    certificate: CertificateDer<'static>,
    crypto: Arc<CryptoProvider>,
}

impl PinnedCertificate {
    /// Reads a DER file, or the first certificate of a PEM file.
    pub(in crate::backend::sql_server) fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot be read: {error}"))?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let certificate = CertificateDer::from_pem_slice(text).unwrap_or_else(|_| bytes.into());
        ParsedCertificate::try_from(&certificate)
            .map_err(|_| "holds no X.509 v3 certificate in PEM or DER form")?;
        Ok(Self { certificate, crypto: Arc::new(aws_lc_rs::default_provider()) })
    }

    pub(super) fn client_config(
        self,
        versions: &[&'static SupportedProtocolVersion],
    ) -> io::Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(Arc::clone(&self.crypto));
        let builder = builder.with_protocol_versions(versions).map_err(io::Error::other)?;
        Ok(builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(self))
            .with_no_client_auth())
    }
}

impl ServerCertVerifier for PinnedCertificate {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        _issuers: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _revocation: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if *shown == self.certificate {
            Ok(ServerCertVerified::assertion())
        } else {
            let cause = "the server's certificate is not the one that ServerCertificate names";
            Err(Error::Other(tokio_rustls::rustls::OtherError(Arc::new(io::Error::other(cause)))))
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(
            message,
            shown,
            signed,
            &self.crypto.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(
            message,
            shown,
            signed,
            &self.crypto.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.crypto.signature_verification_algorithms.supported_schemes()
    }
}
