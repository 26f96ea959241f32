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
            Some((cause, _)) => format!(
                "{cause} Add its issuer to this machine's trusted certificates (or to \
                 SSL_CERT_FILE), or add TrustServerCertificate=True to go without verifying it"
            ),
            None => format!("TLS: {message}"),
        },
        other => other.to_string(),
    }
}
