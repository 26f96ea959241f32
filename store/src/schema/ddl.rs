//! The statements that make the schema.

use chrono_tz::Tz;
use maplens_summary::MAX_NAME_CHARS;

use super::views::VIEWS;
use super::{Kind, SCHEMA_VERSION, TABLES, Table};

/// Finds last visits without reading through every day's summaries, which share the rows' pages.
const VISITS_INDEX: &str = "CREATE INDEX map_days_visits ON maplens.map_days (world, day, map_key) \
                            INCLUDE (last_visited_at, visits, player_minutes)";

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
    pub fn schema_script(self, timezone: Tz) -> String {
        let (begin, end_of_statement) = match self {
            Self::DuckDb => ("BEGIN TRANSACTION", ";\n\n"),
            Self::SqlServer => ("SET XACT_ABORT ON;\nBEGIN TRANSACTION", ";\nGO\n\n"),
        };
        let mut statements = vec![format!("-- maplens schema version {SCHEMA_VERSION}\n{begin}")];
        statements.extend(self.schema_statements(timezone));
        statements.push("COMMIT TRANSACTION".into());
        format!("{}{}\n", statements.join(end_of_statement), end_of_statement.trim_end())
    }

    pub(crate) fn schema_statements(self, timezone: Tz) -> Vec<String> {
        let mut statements = vec![String::from(match self {
            Self::DuckDb => "CREATE SCHEMA IF NOT EXISTS maplens",
            Self::SqlServer => "IF SCHEMA_ID(N'maplens') IS NULL EXEC (N'CREATE SCHEMA maplens')",
        })];
        for table in TABLES {
            statements.push(self.create_table(table));
            // DuckDB finds rows by the range of each block, and would keep an index in memory.
            if self == Self::SqlServer && !table.order.is_empty() {
                let (name, order) = (table.name, table.order.join(", "));
                statements.push(format!(
                    "CREATE CLUSTERED INDEX {name}_order ON maplens.{name} ({order})"
                ));
            }
        }
        if self == Self::SqlServer {
            statements.push(VISITS_INDEX.into());
        }
        statements.extend(VIEWS.iter().map(|(name, query)| self.create_view(name, query)));
        statements.push(format!(
            "INSERT INTO maplens.store_info (schema_version, timezone) \
             VALUES ({SCHEMA_VERSION}, '{}')",
            timezone.name()
        ));
        statements
    }

    fn create_table(self, table: &Table) -> String {
        let columns = table.columns.iter().map(|column| {
            let null = if column.nullable { "NULL" } else { "NOT NULL" };
            format!("    {} {} {null}", column.name, self.type_name(column.kind))
        });
        let columns = columns.collect::<Vec<_>>().join(",\n");
        format!("CREATE TABLE maplens.{} (\n{columns}\n)", table.name)
    }

    fn create_view(self, name: &str, query: &str) -> String {
        let query = match self {
            // In a file called maplens.duckdb, `maplens.` could mean the file or the schema. A view
            // looks for a bare name in its own schema.
            Self::DuckDb => query
                .replace("maplens.", "")
                .replace("CAST(1 AS bit)", "true")
                .replace("DATEADD(day, -29, MAX(day))", "MAX(day) - 29"),
            Self::SqlServer => query.to_owned(),
        };
        format!("CREATE VIEW maplens.{name} AS\n{}", query.trim_end())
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
