//! The keywords of Microsoft.Data.SqlClient, and what maplens makes of each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KeywordMeaning {
    Server,
    Database,
    User,
    Password,
    Encrypt,
    TrustCertificate,
    NameInCertificate,
    PinnedCertificate,
    ConnectTimeout,
    CommandTimeout,
    Application,
    Workstation,
    Intent,
    MultiSubnet,
    PacketSize,
    /// Tunes a part of .NET's client that maplens has no use for, such as its pool.
    NoEffect,
    /// Can be honoured only when it is empty or has one of these values.
    Only(&'static [&'static str]),
}

use KeywordMeaning::*;

const OFF: KeywordMeaning = Only(&["false", "no"]);
const UNSET: KeywordMeaning = Only(&[]);

/// Each keyword, with its synonyms.
const KEYWORDS: &[(&[&str], KeywordMeaning)] = &[
    (&["Server", "Data Source", "Address", "Addr", "Network Address"], Server),
    (&["Database", "Initial Catalog"], Database),
    (&["User ID", "UID", "User"], User),
    (&["Password", "PWD"], Password),
    (&["Encrypt"], Encrypt),
    (&["Trust Server Certificate"], TrustCertificate),
    (&["Host Name In Certificate"], NameInCertificate),
    (&["Server Certificate"], PinnedCertificate),
    (&["Connect Timeout", "Connection Timeout", "Timeout"], ConnectTimeout),
    (&["Command Timeout"], CommandTimeout),
    (&["Application Name", "App"], Application),
    (&["Workstation ID", "WSID"], Workstation),
    (&["Application Intent"], Intent),
    (&["Multi Subnet Failover"], MultiSubnet),
    (&["Packet Size"], PacketSize),
    (&["Pooling"], NoEffect),
    (&["Min Pool Size"], NoEffect),
    (&["Max Pool Size"], NoEffect),
    (&["Pool Blocking Period"], NoEffect),
    (&["Load Balance Timeout", "Connection Lifetime"], NoEffect),
    (&["Connection Reset"], NoEffect),
    (&["Connect Retry Count"], NoEffect),
    (&["Connect Retry Interval"], NoEffect),
    (&["Persist Security Info"], NoEffect),
    (&["Multiple Active Result Sets"], NoEffect),
    (&["Asynchronous Processing", "Async"], NoEffect),
    (&["Enlist"], NoEffect),
    (&["Transaction Binding"], NoEffect),
    (&["Type System Version"], NoEffect),
    (&["Transparent Network IP Resolution"], NoEffect),
    (&["Integrated Security", "Trusted_Connection"], OFF),
    (&["Authentication"], Only(&["SqlPassword"])),
    (&["Network Library", "Network", "Net"], Only(&["dbmssocn"])),
    (&["IP Address Preference"], Only(&["IPv4First", "UsePlatformDefault"])),
    (&["Column Encryption Setting"], Only(&["Disabled"])),
    (&["Attestation Protocol"], Only(&["NotSpecified"])),
    (&["User Instance"], OFF),
    (&["Replication"], OFF),
    (&["Context Connection"], OFF),
    (&["AttachDbFilename", "Extended Properties", "Initial File Name"], UNSET),
    (&["Current Language", "Language"], UNSET),
    (&["Enclave Attestation Url"], UNSET),
    (&["Failover Partner"], UNSET),
    (&["Failover Partner SPN"], UNSET),
    (&["Server SPN"], UNSET),
    (&["Driver"], UNSET),
    (&["Provider"], UNSET),
];

/// The keyword's first name, which its synonyms share, and its meaning.
pub(super) fn find(key: &str) -> Option<(&'static str, KeywordMeaning)> {
    let is_named = |names: &[&str]| names.iter().any(|name| same(name, key));
    KEYWORDS.iter().find(|(names, _)| is_named(names)).map(|(names, meaning)| (names[0], *meaning))
}

/// In lower case and without white space.
pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_ascii_lowercase()
}

pub(super) fn same(one: &str, other: &str) -> bool {
    squeezed(one) == squeezed(other)
}
