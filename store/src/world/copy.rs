//! Copies a world's rows, unchanged, from one store to another.

use crate::schema::{TABLES, Table};
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    /// Tells `on_rows` how many rows each step has copied.
    pub(crate) fn copy_to(
        &mut self,
        target: &mut World<'_>,
        on_rows: &mut dyn FnMut(u64),
    ) -> Result<()> {
        for table in TABLES.into_iter().filter(|table| table.column_names().contains(&"world")) {
            let columns = table.column_names();
            let sql = format!(
                "SELECT {} FROM maplens.{} WHERE world = ?",
                columns.join(", "),
                table.name
            );
            if table.order.contains(&"day") {
                // A day at a time, to bound memory.
                let sql = format!("{sql} AND day = ?");
                for day in self.days_in(table)? {
                    on_rows(self.copy_rows(&sql, &values![self.name, day], table, target)?);
                }
            } else {
                on_rows(self.copy_rows(&sql, &values![self.name], table, target)?);
            }
        }
        Ok(())
    }

    fn copy_rows(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        table: &Table,
        target: &mut World<'_>,
    ) -> Result<u64> {
        let owned = |row: &[Value<'_>]| Ok(row.iter().map(Value::owned).collect());
        let rows: Vec<Vec<_>> = self.select(sql, parameters, owned)?;
        let count = rows.len() as u64;
        target.backend.insert(table, &mut rows.into_iter())?;
        Ok(count)
    }
}
