//! The store that a test works on: a new database on the server that `MAPLENS_TEST_SQLSERVER` names,
//! or else a DuckDB file.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Mutex;

use maplens_store::{Location, plain_client};

/// Servers make and drop one database at a time anyway, and some deadlock when asked for more.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// A store that does not exist yet.
pub struct TestStore {
    /// As `--store` takes it.
    pub location: String,
    database: Option<String>,
}

impl TestStore {
    /// The connection string of the server to test against, if there is one.
    pub fn server() -> Option<String> {
        std::env::var("MAPLENS_TEST_SQLSERVER").ok().filter(|text| !text.is_empty())
    }

    /// Runs a statement in that server's default database.
    pub fn administer(statement: &str) -> maplens_store::Result<()> {
        let _turn = ONE_AT_A_TIME.lock();
        let server = Location::parse(&Self::server().unwrap_or_default())?;
        // Babelfish's catalog is shared, so this can clash with another test's tables being made.
        let run = || plain_client::run(&server, &[statement]).map(drop);
        (0..10).fold(run(), |outcome, _| match outcome {
            Err(error) if error.to_string().contains("concurrently updated") => run(),
            outcome => outcome,
        })
    }

    pub fn new(folder: &Path) -> Self {
        match Self::server() {
            Some(_) => Self::sql_server(),
            None => Self::duckdb(&folder.join("store.duckdb")),
        }
    }

    pub fn duckdb(file: &Path) -> Self {
        Self { location: file.display().to_string(), database: None }
    }

    /// For the ignored tests named `on_sql_server_...`: run without a server, they fail.
    pub fn sql_server() -> Self {
        let server = Self::server().expect("MAPLENS_TEST_SQLSERVER must name a server");
        let name = format!("maplens_test_{:016x}", RandomState::new().hash_one(0));
        Self::administer(&format!("CREATE DATABASE {name}"))
            .expect("the test server makes a database");
        Self { location: format!("{server};Database={name}"), database: Some(name) }
    }

    pub fn parsed(&self) -> Location {
        Location::parse(&self.location).expect("it names a store")
    }

    /// Runs SQL as a user's own client would.
    pub fn sql(&self, statements: &[&str]) -> Vec<Vec<String>> {
        plain_client::run(&self.parsed(), statements).expect("the SQL runs")
    }

    /// Runs a script that `db schema` printed.
    pub fn run_script(&self, script: &str) {
        let end = if script.contains("\nGO\n") { "\nGO\n" } else { ";\n" };
        self.sql(&script.split_terminator(end).collect::<Vec<_>>());
    }
}

/// A login with no rights in a test's database, until some are granted.
pub struct Login<'a> {
    store: &'a TestStore,
    name: &'a str,
    /// The store, as this login reaches it.
    pub location: String,
}

impl TestStore {
    pub fn new_login(&self) -> Login<'_> {
        let name = self.database.as_deref().expect("only a server has logins");
        Self::administer(&format!("CREATE LOGIN {name} WITH PASSWORD = N'Pä;ß''龍 9x'")).unwrap();
        self.sql(&[&format!("CREATE USER {name} FOR LOGIN {name}")]);
        let location = format!("{};User ID={name};Password=\"Pä;ß'龍 9x\"", self.location);
        Login { store: self, name, location }
    }
}

impl Login<'_> {
    pub fn grant(&self, rights: &str) {
        self.store.sql(&[&format!("GRANT {rights} ON SCHEMA::maplens TO {}", self.name)]);
    }
}

impl Drop for Login<'_> {
    fn drop(&mut self) {
        if let Err(error) = TestStore::administer(&format!("DROP LOGIN {}", self.name)) {
            eprintln!("the login {} is left on the test server: {error}", self.name);
        }
    }
}

impl Drop for TestStore {
    fn drop(&mut self) {
        let Some(name) = &self.database else { return };
        // The server may take a moment to notice that a killed client is gone.
        for _ in 0..50 {
            if Self::administer(&format!("DROP DATABASE {name}")).is_ok() {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        eprintln!("the database {name} is left on the test server");
    }
}
