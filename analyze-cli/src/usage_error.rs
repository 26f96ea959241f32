/// Arguments that are each valid and make no sense together. The exit code is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

pub const WRONG_USAGE: u8 = 2;
