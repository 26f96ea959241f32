//! Keeps maplens day summaries in DuckDB or SQL Server.
