//! Copies a world's rows, unchanged, from one store to another.

use maplens_summary::Day;

use crate::schema::{TABLES, Table};
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    pub(crate) fn copy_to(
        &mut self,
        target: &mut World<'_>,
        on_step: &mut dyn FnMut(&str, u64, u64),
    ) -> Result<u64> {
        let mut steps = Vec::new();
        for table in TABLES.into_iter().filter(|table| table.column_names().contains(&"world")) {
            if !table.exists_in(self.version) {
                continue;
            }
            if table.order.contains(&"day") {
                // A day at a time, to bound memory.
                steps.extend(self.days_in(table)?.into_iter().map(|day| (Some(day), table)));
            } else {
                steps.push((None, table));
            }
        }
        steps.sort_by_key(|(day, _)| *day);
        let mut rows = 0;
        for (number, (day, table)) in (1..).zip(&steps) {
            rows += self.copy_rows(table, *day, target)?;
            on_step(self.name, number, steps.len() as u64);
        }
        Ok(rows)
    }

    fn copy_rows(
        &mut self,
        table: &Table,
        day: Option<Day>,
        target: &mut World<'_>,
    ) -> Result<u64> {
        let name = table.name;
        let columns = table.columns_in(self.version);
        let mut sql = format!("SELECT {columns} FROM maplens.{name} WHERE world = ?");
        let mut parameters = values![self.name].to_vec();
        if let Some(day) = day {
            sql = format!("{sql} AND day = ?");
            parameters.push(day.into());
        }
        let owned = |row: &[Value<'_>]| {
            let padded = row.iter().map(Value::owned).chain(std::iter::repeat(Value::Null));
            Ok(padded.take(table.columns.len()).collect())
        };
        let rows: Vec<Vec<_>> = self.select(&sql, &parameters, owned)?;
        let count = rows.len() as u64;
        target.backend.insert(table, &mut rows.into_iter())?;
        Ok(count)
    }
}
