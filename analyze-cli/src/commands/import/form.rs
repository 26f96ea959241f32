//! The flags that say what a file does not say about itself.

use maplens_input::{Encoding, FileForm};

#[derive(clap::Args)]
pub struct FormArgs {
    /// The text encoding, such as shift_jis, euc-kr or windows-1251 [default: guessed]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The columns of a file without a header, in order, such as time,player,map
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
}

impl From<FormArgs> for FileForm {
    fn from(FormArgs { encoding, columns }: FormArgs) -> Self {
        Self { encoding, columns }
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        "expected a WHATWG label, such as utf-8, utf-16le, windows-1252, windows-1251, shift_jis, \
         euc-kr, gbk or big5"
            .to_owned()
    })
}
