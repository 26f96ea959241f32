//! Reads operators' files as they come: event logs, polls and catalogs.
