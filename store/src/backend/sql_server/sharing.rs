//! What lets maplens share a database safely with its readers, and with a game.

use crate::backend::Backend;
use crate::{Dialect, Result};

/// Whether readers see snapshots, how many tables are not ours, and whether dbo owns our schema
/// where that chains. It sees only what the login may.
pub(super) const STATE: &str = "\
SELECT CAST(d.is_read_committed_snapshot_on AS int),
    (SELECT COUNT(*) FROM sys.tables t WHERE SCHEMA_NAME(t.schema_id) <> N'maplens'),
    (SELECT COUNT(*) FROM sys.schemas s
        WHERE s.name = N'maplens' AND s.principal_id = 1 AND CHARINDEX('Babelfish', @@VERSION) = 0)
FROM sys.databases d WHERE d.name = DB_NAME()";
/// It fails at once while anybody else is connected.
pub(super) const READ_SNAPSHOTS: &str =
    "ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT ON WITH NO_WAIT";

/// Something that only the database's owner can mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SharingRisk {
    #[error(
        "readers of the views and the collector will hold each other up in this database; with \
         nobody else connected, run: ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT ON"
    )]
    ReadersBlock,
    #[error(
        "dbo owns the maplens schema, so a login that may make views in it can read all dbo's \
         tables; run these, and then grant the schema's rights again: CREATE ROLE maplens_owner; \
         ALTER AUTHORIZATION ON SCHEMA::maplens TO maplens_owner"
    )]
    OwnedByDbo,
}

/// Turns snapshots on in a database that holds nothing else, and gives the risks that are left.
/// They change what a game's own queries see, so a shared database is left as it is. Call it
/// between transactions.
pub(crate) fn reduce_risks(backend: &mut dyn Backend) -> Result<Vec<SharingRisk>> {
    let mut state = None;
    if backend.dialect() == Dialect::SqlServer {
        backend.query(STATE, &[], &mut |row| {
            state = Some([row[0].get::<i64>()?, row[1].get()?, row[2].get()?]);
            Ok(())
        })?;
    }
    let Some([has_snapshots, other_tables, is_dbos]) = state else { return Ok(Vec::new()) };
    let has_snapshots =
        has_snapshots > 0 || other_tables == 0 && backend.execute(READ_SNAPSHOTS, &[]).is_ok();
    let risks = [
        (!has_snapshots).then_some(SharingRisk::ReadersBlock),
        (is_dbos > 0).then_some(SharingRisk::OwnedByDbo),
    ];
    Ok(risks.into_iter().flatten().collect())
}
