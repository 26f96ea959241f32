//! The columns of these answers' rows, in CSV, Parquet and `sql`.

use super::audit::{Fault, Finding, FindingKind};
use super::check::{Problem, ProblemKind, Trouble};
use crate::core::cells::{cells, row};

cells!(Text: FindingKind, Fault, ProblemKind, Trouble => ToString::to_string);

row!(Finding: kind, map, server, other_server, at, detail);
row!(Problem: kind, server, detail);
