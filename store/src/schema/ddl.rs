//! The statements that make the schema, or bring an older one up to date. They are safe to repeat.

use chrono_tz::Tz;
use maplens_summary::MAX_NAME_CHARS;

use super::views::{OUTDATED_VIEWS, VIEWS};
use super::{Column, Kind, MAP_DAYS, SCHEMA_VERSION, TABLES, Table};

/// Finds last visits without reading through every day's summaries, which share the rows' pages.
const VISITS_INDEX: &str = "CREATE INDEX map_days_visits ON maplens.map_days (world, day, map_key) \
                            INCLUDE (last_visited_at, visits, player_minutes)";

/// A view reads whatever its schema's owner owns, with no check of the reader's rights. So in a schema
/// of dbo's, a login that may make views could read the game's tables. A role that owns nothing
/// else breaks that chain. Babelfish has no such chains.
const CREATE_SCHEMA: &str = "\
IF SCHEMA_ID(N'maplens') IS NULL
BEGIN
    IF USER_NAME() = N'dbo' AND CHARINDEX('Babelfish', @@VERSION) = 0
    BEGIN
        IF NOT EXISTS (SELECT 1 FROM sys.database_principals WHERE name = N'maplens_owner')
            EXEC (N'CREATE ROLE maplens_owner');
        EXEC (N'CREATE SCHEMA maplens AUTHORIZATION maplens_owner');
    END
    ELSE EXEC (N'CREATE SCHEMA maplens');
END";

/// In UTC. `current_date` needs an extension that not every build of DuckDB has.
const DUCKDB_TODAY: &str = "CAST(make_timestamp(epoch_us(now())) AS date)";

/// A back end's kind of SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// DuckDB's.
    DuckDb,
    /// T-SQL.
    SqlServer,
}

impl Dialect {
    /// A script, for the back end's own client, that makes a store which cuts days in `timezone`.
    /// A store that is already there keeps its time zone, and is brought up to date.
    pub fn schema_script(self, timezone: Tz) -> String {
        // T-SQL's clients carry on with the next batch after an error, so there is only one.
        let (begin, end) = match self {
            Self::DuckDb => ("BEGIN TRANSACTION", ""),
            Self::SqlServer => ("SET XACT_ABORT ON;\nBEGIN TRANSACTION", "GO\n"),
        };
        let statements = self.schema_statements(timezone).join(";\n\n");
        format!(
            "-- maplens schema version {SCHEMA_VERSION}\n{begin};\n\n{statements};\n\n\
             COMMIT TRANSACTION;\n{end}"
        )
    }

    pub(crate) fn schema_statements(self, timezone: Tz) -> Vec<String> {
        let mut statements = vec![String::from(match self {
            Self::DuckDb => "CREATE SCHEMA IF NOT EXISTS maplens",
            Self::SqlServer => CREATE_SCHEMA,
        })];
        statements.extend(TABLES.map(|table| self.create_table(table)));
        for table in TABLES.into_iter().filter(|table| table.exists_in(1)) {
            let added = table.columns.iter().filter(|column| column.since > 1);
            statements.extend(added.map(|column| self.add_column(table, column)));
        }
        statements
            .extend(OUTDATED_VIEWS.map(|(name, version)| self.drop_outdated_view(name, version)));
        statements.extend(VIEWS.map(|(name, query)| self.create_view(name, query)));
        let insert = "INSERT INTO maplens.store_info (schema_version, timezone)";
        let older = format!("FROM maplens.store_info WHERE schema_version < {SCHEMA_VERSION}");
        statements.extend([
            format!(
                "{insert}\nSELECT {SCHEMA_VERSION}, '{}' \
                 WHERE NOT EXISTS (SELECT 1 FROM maplens.store_info)",
                timezone.name()
            ),
            // In place of an UPDATE, which the documented rights leave out.
            format!("{insert}\nSELECT {SCHEMA_VERSION}, timezone {older}"),
            format!("DELETE {older}"),
        ]);
        statements
    }

    fn create_table(self, table: &Table) -> String {
        let columns = table.columns.iter().map(|column| {
            let null = if column.nullable { "NULL" } else { "NOT NULL" };
            format!("    {} {} {null}", column.name, self.type_name(column.kind))
        });
        let name = table.name;
        let columns = columns.collect::<Vec<_>>().join(",\n");
        if self == Self::DuckDb {
            // DuckDB finds rows by the range of each block, and would keep an index in memory.
            return format!("CREATE TABLE IF NOT EXISTS maplens.{name} (\n{columns}\n)");
        }
        let mut steps = vec![format!("CREATE TABLE maplens.{name} (\n{columns}\n)")];
        if !table.order.is_empty() {
            let order = table.order.join(", ");
            steps.push(format!("CREATE CLUSTERED INDEX {name}_order ON maplens.{name} ({order})"));
        }
        if name == MAP_DAYS.name {
            steps.push(VISITS_INDEX.into());
        }
        let steps = steps.join(";\n");
        format!("IF OBJECT_ID(N'maplens.{name}', N'U') IS NULL\nBEGIN\n{steps};\nEND")
    }

    fn add_column(self, table: &Table, column: &Column) -> String {
        let table = table.name;
        let name = column.name;
        let kind = self.type_name(column.kind);
        let alter = format!("ALTER TABLE maplens.{table} ADD");
        match self {
            Self::DuckDb => format!("{alter} COLUMN IF NOT EXISTS {name} {kind}"),
            Self::SqlServer => if_older_than(column.since, &format!("{alter} {name} {kind} NULL")),
        }
    }

    fn drop_outdated_view(self, name: &str, changed_in: i64) -> String {
        let drop = format!("DROP VIEW IF EXISTS maplens.{name}");
        match self {
            Self::DuckDb => drop,
            // Only when needed: dropping a view also drops the rights that were granted on it.
            Self::SqlServer => if_older_than(changed_in, &drop),
        }
    }

    fn create_view(self, name: &str, query: &str) -> String {
        let query = query.trim_end();
        match self {
            Self::DuckDb => {
                // In a file called maplens.duckdb, `maplens.` could mean the file or the schema. A
                // view looks for a bare name in its own schema.
                let query = query
                    .replace("maplens.", "")
                    .replace(" AS bit)", " AS boolean)")
                    .replace("CAST(SYSUTCDATETIME() AS date)", DUCKDB_TODAY)
                    .replace("DATEADD(day, -1, day)", "day - 1")
                    .replace("DATEADD(day, -29, MAX(day))", "MAX(day) - 29");
                format!("CREATE VIEW IF NOT EXISTS maplens.{name} AS\n{query}")
            }
            // CREATE VIEW must be alone in its batch.
            Self::SqlServer => format!(
                "IF OBJECT_ID(N'maplens.{name}', N'V') IS NULL \
                 EXEC (N'CREATE VIEW maplens.{name} AS\n{}')",
                query.replace('\'', "''")
            ),
        }
    }

    fn type_name(self, kind: Kind) -> String {
        // The default collations ignore case, accents or width, and so would merge names.
        let text = |len| format!("nvarchar({len}) COLLATE Latin1_General_100_BIN2");
        let (duckdb, sql_server) = match kind {
            Kind::Flag => ("BOOLEAN", "bit".into()),
            Kind::Integer => ("BIGINT", "bigint".into()),
            Kind::Real => ("DOUBLE", "float".into()),
            Kind::Name => ("VARCHAR", text(MAX_NAME_CHARS)),
            Kind::Word => ("VARCHAR", text(super::MAX_WORD_CHARS)),
            // Compressing summaries takes time, and saves next to nothing.
            Kind::Blob => ("BLOB USING COMPRESSION uncompressed", "varbinary(max)".into()),
            Kind::Date => ("DATE", "date".into()),
            Kind::Time => ("TIMESTAMP", "datetime2(3)".into()),
        };
        if self == Self::DuckDb { duckdb.into() } else { sql_server }
    }
}

/// T-SQL that runs a statement only in a store of an earlier version.
fn if_older_than(version: i64, statement: &str) -> String {
    let older = format!("SELECT 1 FROM maplens.store_info WHERE schema_version < {version}");
    format!("IF EXISTS ({older})\n    {statement}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SQL Server only warns when it makes a wider index, and fails on the first long name.
    #[test]
    fn every_clustered_key_fits_sql_servers_900_bytes_with_the_longest_names() {
        for table in TABLES {
            let widths = table.order.iter().map(|name| {
                match table.columns.iter().find(|column| column.name == *name).unwrap().kind {
                    Kind::Name => 2 * MAX_NAME_CHARS,
                    Kind::Word => 2 * crate::schema::MAX_WORD_CHARS,
                    _ => 8,
                }
            });
            assert!(widths.sum::<usize>() <= 900, "{}", table.name);
        }
    }
}
