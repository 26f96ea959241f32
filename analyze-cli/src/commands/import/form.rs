//! The flags that every import has.

use maplens_input::{Encoding, Field, FileForm};

use super::roles::HEADING;

#[derive(clap::Args)]
pub struct FormArgs {
    /// Show how the files would be read, and store nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Skip rows that cannot be read, and list them, instead of stopping
    #[arg(long)]
    pub skip_bad_rows: bool,
    /// The text encoding, such as shift_jis, euc-kr or utf-16le [default: guessed]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Reshape each file first, with one DuckDB SELECT over the table `rows`. All its columns are
    /// text. The query can reach no file, and may use 2 GiB of memory
    #[arg(long, value_name = "SQL", help_heading = HEADING)]
    query: Option<String>,
    /// The columns of a file without a header, in order, such as time,player,map
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = HEADING)]
    columns: Option<Vec<String>>,
    /// The column of maps
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    map_column: Option<String>,
}

impl FormArgs {
    /// The form of the files, given the other columns that flags may have named.
    pub fn form(&self, flags: Vec<(Field, Option<String>)>) -> FileForm {
        let flags = flags.into_iter().chain([(Field::Map, self.map_column.clone())]);
        FileForm {
            encoding: self.encoding,
            columns: self.columns.clone(),
            named_columns: flags.filter_map(|(field, name)| Some((field, name?))).collect(),
            query: self.query.clone(),
        }
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        "expected a WHATWG label, such as utf-8, utf-16le, windows-1252, windows-1251, shift_jis, \
         euc-kr, gbk or big5"
            .to_owned()
    })
}
