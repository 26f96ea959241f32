//! Reads a row's instance, and notices a column of that name that holds something else.

use std::net::{IpAddr, SocketAddr};

use foldhash::HashMap;

use crate::error::{Fault, quoted};
use crate::table::{Field, InputTable, Record, Source};
use crate::{MapIndex, instance_hash};

pub struct Instances {
    /// A flag names the column, or a row without an instance has shown what the column means.
    is_believed: bool,
    /// Until then, the first map of each instance.
    first_maps: HashMap<u64, MapIndex>,
    /// The column's heading, once one of its values has been on two maps.
    shared_heading: Option<String>,
}

impl Instances {
    pub fn new(source: Source) -> Self {
        Self {
            is_believed: source.given_name(Field::Instance).is_some(),
            first_maps: HashMap::default(),
            shared_heading: None,
        }
    }

    /// The hash of the instance of a row on a map.
    pub fn of(
        &mut self,
        table: &InputTable,
        record: &Record,
        map: MapIndex,
    ) -> Result<Option<u64>, Fault> {
        let Some(name) = named_in(record) else {
            self.is_believed = true;
            return Ok(None);
        };
        let instance = instance_hash(name);
        if self.is_believed || self.shared_heading.is_some() {
            return Ok(Some(instance));
        }
        let heading = || quoted(table.heading_of(record, Field::Instance));
        match self.first_maps.insert(instance, map) {
            None if is_address(name) => {
                let cause = format!("the instance {} is a server's address", quoted(name));
                return Err(Fault::File(format!("{cause}; {}", ways_out(&heading()))));
            }
            Some(other) if other != map => self.shared_heading = Some(heading()),
            _ => {}
        }
        Ok(Some(instance))
    }

    /// Why the column cannot be believed, now that all rows are read.
    pub fn doubt(&self) -> Option<String> {
        let heading = self.shared_heading.as_ref().filter(|_| !self.is_believed)?;
        Some(format!(
            "every row has an instance, and different maps share one, so every map would be an \
             instance's template; {}",
            ways_out(heading)
        ))
    }
}

/// A row's instance, if it is on one.
pub fn named_in(record: &Record) -> Option<&str> {
    record.stated(Field::Instance).filter(|name| !is_none(name))
}

/// Databases write "no instance" as 0, -1 or a GUID of zeros.
fn is_none(name: &str) -> bool {
    name == "-1" || name.bytes().all(|byte| b"0.,-".contains(&byte))
}

/// Such as `localhost:9940`, which is what Prometheus calls an instance.
fn is_address(name: &str) -> bool {
    const FIRST_UNPRIVILEGED_PORT: u16 = 1024;
    let has_port = name.rsplit_once(':').is_some_and(|(host, port)| {
        (host == "localhost" || host.contains(['.', '-']))
            && port.parse::<u16>().is_ok_and(|port| port >= FIRST_UNPRIVILEGED_PORT)
    });
    has_port || name.parse::<IpAddr>().is_ok() || name.parse::<SocketAddr>().is_ok()
}

fn ways_out(heading: &str) -> String {
    format!(
        "if the column names servers, say --server-column {heading}; if it names copies of a map, \
         --instance-column {heading}; or leave it out with --instance-column none"
    )
}
