//! tiberius's errors in an operator's words.

use std::io::ErrorKind;

use tiberius::error::Error;

use crate::StoreError;

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self::SqlServer(describe(&error))
    }
}

pub(super) fn describe(error: &Error) -> String {
    match error {
        Error::Server(said) => format!("{} (error {})", said.message(), said.code()),
        Error::Io { kind: ErrorKind::UnexpectedEof, .. } => "the connection was closed".into(),
        Error::Io { message, .. } => message.clone(),
        // The rest of tiberius's message is advice for programmers.
        Error::Tls(message) => match message.split_once(" To connect anyway") {
            Some((cause, _)) => format!("{cause} {}", certificate_advice(cause)),
            None => format!("TLS: {message}"),
        },
        other => other.to_string(),
    }
}

fn certificate_advice(cause: &str) -> String {
    // Trusting the issuer cannot mend a certificate that is its own issuer, or names no host.
    let other_way = if cause.contains("UnknownIssuer") {
        "add its issuer to this machine's trusted certificates (or to SSL_CERT_FILE)"
    } else {
        "give the server a current one from a trusted issuer, with its host name in subjectAltName"
    };
    format!(
        "Copy the server's certificate to this machine and add ServerCertificate=FILE; or \
         {other_way}; or add TrustServerCertificate=True to go without verifying it"
    )
}
