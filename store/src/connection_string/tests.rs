//! Nothing here connects.

use super::*;
use crate::Location;

fn with(options: &str) -> ConnectionString {
    ConnectionString::parse(&format!("Server=sql;User ID=maplens;{options}")).unwrap()
}

fn refusal(text: &str) -> String {
    Location::parse(text).unwrap_err().to_string()
}

#[test]
fn a_game_servers_own_string_is_read_unchanged() {
    let parsed = ConnectionString::parse(
        "Server=sql,1433;Database=athena.net;User ID=maplens;Password=s3cret;Encrypt=False;\
         TrustServerCertificate=True;",
    );
    let expected = ConnectionString {
        host: "sql".into(),
        database: Some("athena.net".into()),
        user: "maplens".into(),
        password: "s3cret".into(),
        encrypt: Encrypt::Optional,
        trust_certificate: true,
        ..ConnectionString::defaults()
    };
    assert_eq!(parsed.as_ref(), Ok(&expected));
    let respelled = ConnectionString::parse(
        " ADDRESS = TCP:sql ;; initial catalog=old; Initial Catalog=athena.net;uid=maplens;\
         PWD='s3cret' ;encrypt=OPTIONAL;Trust Server Certificate=yes;Pooling=true;\
         MultipleActiveResultSets=True;Integrated Security=false;Authentication=Sql Password",
    );
    assert_eq!(respelled, parsed);
}

#[test]
fn servers_are_named_as_in_dot_net() {
    let instance = |name: &str| Endpoint::Instance(name.into());
    for (text, host, endpoint) in [
        ("db.example", "db.example", Endpoint::Port(1433)),
        ("tcp:db, 1500", "db", Endpoint::Port(1500)),
        (r"db\GAME", "db", instance("GAME")),
        (r".\SQLEXPRESS", "localhost", instance("SQLEXPRESS")),
        (r"db\GAME,1500", "db", Endpoint::Port(1500)),
        (r"db,1500\GAME", "db", Endpoint::Port(1500)),
        (r"db\MSSQLServer", "db", Endpoint::Port(1433)),
        ("(local)", "localhost", Endpoint::Port(1433)),
        ("tcp:[::1],1500", "::1", Endpoint::Port(1500)),
        ("::1", "::1", Endpoint::Port(1433)),
    ] {
        let parsed = with(&format!("Data Source={text}"));
        assert_eq!((&*parsed.host, parsed.endpoint), (host, endpoint), "{text}");
    }
}

#[test]
fn a_quoted_password_may_hold_anything() {
    for (written, meant) in [
        (r#""a;b=c""#, "a;b=c"),
        (r#"'it''s "x"'"#, r#"it's "x""#),
        (r#"" a""b ""#, r#" a"b "#),
        (" pässwörd龍🔑 ", "pässwörd龍🔑"),
        ("a=b'c", "a=b'c"),
        ("{braces}", "{braces}"),
        ("''", ""),
    ] {
        assert_eq!(with(&format!("Password={written};Encrypt=True")).password, meant);
    }
}

#[test]
fn verified_encryption_is_the_default() {
    assert_eq!((with("").encrypt, with("").trust_certificate), (Encrypt::Mandatory, false));
}

#[test]
fn encrypt_takes_each_of_its_spellings() {
    for (values, meant) in [
        (&["False", "no", "Optional"][..], Encrypt::Optional),
        (&["TRUE", "yes", "mandatory"], Encrypt::Mandatory),
        (&["Strict"], Encrypt::Strict),
    ] {
        for value in values {
            assert_eq!(with(&format!("Encrypt={value}")).encrypt, meant);
        }
    }
}

#[test]
fn time_outs_are_in_seconds_with_zero_for_none() {
    let parsed = with("Connection Timeout=3;Command Timeout=0");
    assert_eq!(parsed.connect_timeout, Some(Duration::from_secs(3)));
    assert_eq!(parsed.command_timeout, None);
}

#[test]
fn an_option_that_cannot_be_honoured_is_refused_by_name() {
    for option in [
        "Integrated Security=SSPI",
        "Trusted_Connection=True",
        "Authentication=Active Directory Default",
        "Failover Partner=other",
        "Column Encryption Setting=Enabled",
        "Encrypt=maybe",
        "Connect Timeout=-1",
        "Packet Size=1",
        "Frobnicate=1",
        r"Server=np:\\db\pipe\sql\query",
        r"Server=(localdb)\MSSQLLocalDB",
        "Server=db:1433",
        "Server=db,70000",
    ] {
        let message = refusal(&format!("Server=sql;Password='x';User ID=u;{option}"));
        assert!(message.contains(option.split('=').next().unwrap()), "{message}");
    }
    assert!(refusal("Database=d;User ID=u").contains("`Server`"));
    assert!(refusal("Server=sql").contains("`User ID`"));
}

#[test]
fn no_part_of_a_password_is_shown_however_the_string_is_miswritten() {
    for text in [
        "Server=sql;User ID=u;Password=hunter;hunter",
        "Server=sql;User ID=u;Password=hunter;hunter=hunter",
        "Server=sql;User ID=u;Password='hunter",
        "Server=sql;User ID=u;Password='hunter'hunter",
        "Server=sql;User ID=u Password=hunter",
        "Server=sql Pwd = hunter",
        "Server=sql;User ID=u;Password:hunter=hunter",
        "Sever=sql;Pasword=hunter",
        "\"Server=sql;User ID=u;Password=hunter\"",
        "host=sql password=hunter",
        "Server=u:hunter@sql;User ID=u",
        "u:hunter@sql",
        "u:hunter@tcp(sql:1433)/d",
        r"corp\u:/hunter@sql\instance",
        "sa:hunter=hunter;hunter@sql",
        "mssql://u:hunter@sql/d",
        "jdbc:sqlserver://u:hunter@sql;databaseName=d",
    ] {
        assert!(!refusal(text).contains("hunter"), "{text}");
    }
    let location = Location::parse("Server=sql;Database=d;User ID=u;Password=hunter").unwrap();
    assert_eq!(location.to_string(), "Server=sql,1433;Database=d");
    assert!(!format!("{location:#?}").contains("hunter"));
}

#[test]
fn ordinary_paths_are_paths() {
    for path in [
        "maplens.duckdb",
        "data/server=1/x.duckdb",
        r"C:\a b\x.db",
        "./a;b=c",
        "a;b",
        r"C:\a@b\x.db",
        "./u:p@h",
        "me@home.duckdb",
    ] {
        assert!(matches!(Location::parse(path), Ok(Location::DuckDb(_))), "{path}");
    }
}
