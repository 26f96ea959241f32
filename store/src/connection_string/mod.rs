//! ADO.NET connection strings, with the meaning that Microsoft.Data.SqlClient gives them.
//!
//! tiberius has a parser of its own, which reads several common strings differently and ignores
//! what it does not know.

mod keywords;
mod pairs;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use self::keywords::{KeywordMeaning, same, squeezed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encrypt {
    /// Only the login, unless the server demands more or can do none.
    Optional,
    Mandatory,
    /// TDS 8: TLS comes first, and the certificate is always verified.
    Strict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Endpoint {
    Port(u16),
    /// SQL Server Browser knows its port.
    Instance(String),
}

/// How to reach a SQL Server database. Neither `Display` nor `Debug` shows the password.
#[derive(Clone, PartialEq, Eq)]
pub struct ConnectionString {
    pub(crate) host: String,
    pub(crate) endpoint: Endpoint,
    /// `None` is the login's default database.
    pub(crate) database: Option<String>,
    pub(crate) user: String,
    pub(crate) password: String,
    pub(crate) encrypt: Encrypt,
    pub(crate) trust_certificate: bool,
    pub(crate) name_in_certificate: Option<String>,
    /// A file with the one certificate that the server may show.
    pub(crate) pinned_certificate: Option<PathBuf>,
    /// `None` waits for ever, here and below.
    pub(crate) connect_timeout: Option<Duration>,
    pub(crate) command_timeout: Option<Duration>,
    pub(crate) application: String,
    pub(crate) workstation: Option<String>,
    pub(crate) read_only: bool,
    pub(crate) multi_subnet: bool,
    pub(crate) packet_size: u32,
}

const DEFAULT_PORT: u16 = 1433;

impl ConnectionString {
    /// Whether a text was meant as one, however badly it is written.
    pub(crate) fn resembles(text: &str) -> bool {
        let mut keys = text.split(';').filter_map(|part| Some(part.split_once('=')?.0));
        let is_plainly_a_path = ["/", "./", "../", ".\\"].iter().any(|s| text.starts_with(s));
        keys.any(|key| keywords::find(key).is_some())
            || holds_password(text)
            || !is_plainly_a_path && text.contains(';') && text.contains('=')
    }

    /// An error never quotes a value.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        // As in .NET, the last of a keyword's values counts.
        let mut options = BTreeMap::new();
        let mut may_be_in_password = false;
        for pair in pairs::split(text)? {
            let Some((name, meaning)) = keywords::find(pair.key) else {
                return Err(unknown(pair.key, may_be_in_password));
            };
            if meaning != KeywordMeaning::Password && holds_password(&pair.value) {
                return Err(format!("a `;` is missing after the value of `{}`", pair.key));
            }
            may_be_in_password = meaning == KeywordMeaning::Password && !pair.is_quoted;
            options.insert(name, (meaning, pair));
        }
        let mut parsed = Self::defaults();
        for (meaning, pair) in options.into_values() {
            parsed.set(meaning, pair.value).map_err(|why| format!("`{}` {why}", pair.key))?;
        }
        if parsed.host.is_empty() {
            return Err("it names no `Server`".into());
        }
        if parsed.user.is_empty() {
            return Err("it names no `User ID`; maplens signs in with a SQL login".into());
        }
        Ok(parsed)
    }

    fn defaults() -> Self {
        Self {
            host: String::new(),
            endpoint: Endpoint::Port(DEFAULT_PORT),
            database: None,
            user: String::new(),
            password: String::new(),
            encrypt: Encrypt::Mandatory,
            trust_certificate: false,
            name_in_certificate: None,
            pinned_certificate: None,
            connect_timeout: Some(Duration::from_secs(15)),
            command_timeout: Some(Duration::from_secs(30)),
            application: "maplens".into(),
            workstation: None,
            read_only: false,
            multi_subnet: false,
            packet_size: 8000,
        }
    }

    fn set(&mut self, meaning: KeywordMeaning, value: String) -> Result<(), String> {
        match meaning {
            _ if value.is_empty() => {}
            KeywordMeaning::Server => (self.host, self.endpoint) = server(&value)?,
            KeywordMeaning::Database => self.database = Some(value),
            KeywordMeaning::User => self.user = value,
            KeywordMeaning::Password => self.password = value,
            KeywordMeaning::Encrypt if same(&value, "Strict") => self.encrypt = Encrypt::Strict,
            KeywordMeaning::Encrypt if same(&value, "Optional") || flag(&value) == Ok(false) => {
                self.encrypt = Encrypt::Optional;
            }
            KeywordMeaning::Encrypt if same(&value, "Mandatory") || flag(&value) == Ok(true) => {}
            KeywordMeaning::Encrypt => Err("must be True, False, Optional, Mandatory or Strict")?,
            KeywordMeaning::TrustCertificate => self.trust_certificate = flag(&value)?,
            KeywordMeaning::NameInCertificate => self.name_in_certificate = Some(value),
            KeywordMeaning::PinnedCertificate => self.pinned_certificate = Some(value.into()),
            KeywordMeaning::ConnectTimeout => self.connect_timeout = timeout(&value)?,
            KeywordMeaning::CommandTimeout => self.command_timeout = timeout(&value)?,
            KeywordMeaning::Application => self.application = value,
            KeywordMeaning::Workstation => self.workstation = Some(value),
            KeywordMeaning::Intent if same(&value, "ReadOnly") => self.read_only = true,
            KeywordMeaning::Intent if same(&value, "ReadWrite") => {}
            KeywordMeaning::Intent => Err("must be ReadWrite or ReadOnly")?,
            KeywordMeaning::MultiSubnet => self.multi_subnet = flag(&value)?,
            KeywordMeaning::PacketSize => match value.parse::<u32>() {
                // .NET allows one byte more than TDS does.
                Ok(size @ 512..=32768) => self.packet_size = size.min(32767),
                _ => Err("must be 512 to 32768")?,
            },
            KeywordMeaning::NoEffect => {}
            KeywordMeaning::Only(allowed) if allowed.iter().any(|one| same(one, &value)) => {}
            KeywordMeaning::Only([]) => Err("is not supported; leave it out")?,
            KeywordMeaning::Only([allowed, ..]) => Err(format!("is supported only as {allowed}"))?,
        }
        Ok(())
    }
}

fn holds_password(text: &str) -> bool {
    let text = squeezed(text);
    text.contains("password=") || text.contains("pwd=")
}

fn unknown(key: &str, may_be_in_password: bool) -> String {
    let plain = squeezed(key);
    if may_be_in_password {
        "the keyword after `Password` is unknown; put a password that holds `;` in quotes".into()
    } else if plain.contains("password") || plain.contains("pwd") {
        "the password's keyword is miswritten; use `Password=`".into()
    } else {
        format!("`{}` is no keyword of SQL Server's", key.escape_debug())
    }
}

fn flag(value: &str) -> Result<bool, &'static str> {
    match &*squeezed(value) {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err("must be True or False"),
    }
}

fn timeout(value: &str) -> Result<Option<Duration>, &'static str> {
    let seconds: u32 = value.trim().parse().map_err(|_| "must be a whole number of seconds")?;
    Ok((seconds > 0).then(|| Duration::from_secs(seconds.into())))
}

/// Reads `[tcp:]host[\instance][,port]`. A port makes the instance's name needless.
fn server(value: &str) -> Result<(String, Endpoint), &'static str> {
    let value = value.trim();
    let lower = value.to_ascii_lowercase();
    if ["np:", "lpc:", "admin:", "(localdb)", "\\\\"].iter().any(|start| lower.starts_with(start)) {
        return Err("must be reached over TCP: named pipes, shared memory, LocalDB and the \
                    administrator's connection are not supported");
    }
    let value = if lower.starts_with("tcp:") { &value[4..] } else { value };
    let (named, port) = value.split_once(',').unwrap_or((value, ""));
    let (host, instance) = named.split_once('\\').unwrap_or((named, ""));
    let port = port.split('\\').next().unwrap_or(port).trim();
    let endpoint = match instance.trim() {
        _ if value.contains(',') => Endpoint::Port(
            port.parse()
                .ok()
                .filter(|port| *port > 0)
                .ok_or("has a port that is not 1 to 65535")?,
        ),
        instance if instance.is_empty() || same(instance, "MSSQLSERVER") => {
            Endpoint::Port(DEFAULT_PORT)
        }
        instance => Endpoint::Instance(instance.to_owned()),
    };
    let host = host.trim().trim_start_matches('[').trim_end_matches(']');
    if host.contains('@') || host.matches(':').count() == 1 {
        return Err("must be `host`, `host,port` or `host\\instance`");
    }
    let host = if host == "." || same(host, "(local)") { "localhost" } else { host };
    Ok((host.to_owned(), endpoint))
}

impl fmt::Display for ConnectionString {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.endpoint {
            Endpoint::Port(port) => write!(formatter, "Server={},{port}", self.host)?,
            Endpoint::Instance(name) => write!(formatter, "Server={}\\{name}", self.host)?,
        }
        self.database.iter().try_for_each(|name| write!(formatter, ";Database={name}"))
    }
}

impl fmt::Debug for ConnectionString {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
