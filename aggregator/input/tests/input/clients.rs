//! What database clients print reads as the plain table does.

use maplens_input::{Action, FileForm, ReadOptions};

use crate::catalogs;
use crate::reader::*;

const PLAIN: &str = "time,player,map
2025-03-14 18:00:00,101,harbor
2025-03-14 18:00:00,7,old mill
";

const MYSQL: &str = "\
+---------------------+---------+----------+
| NOW()               | char_id | last_map |
+---------------------+---------+----------+
| 2025-03-14 18:00:00 |     101 | harbor   |
| 2025-03-14 18:00:00 |       7 | old mill |
+---------------------+---------+----------+
2 rows in set (0.00 sec)
";

const PSQL: &str = "         now         | char_id |   map
---------------------+---------+----------
 2025-03-14 18:00:00 |     101 | harbor
 2025-03-14 18:00:00 |       7 | old mill
(2 rows)

Time: 0.412 ms
";

const SSMS: &str = "\
Changed database context to 'game'.
                        char_id     map
----------------------- ----------- ------------
2025-03-14 18:00:00.000         101 harbor
2025-03-14 18:00:00.000           7 old mill

(2 Zeilen betroffen)

Abschlusszeit: 2025-03-14T19:00:00.1234567+01:00
";

const DUCKDB: &str = "\
┌─────────────────────┬─────────┬──────────┐
│        time         │ char_id │   map    │
│      timestamp      │  int32  │ varchar  │
├─────────────────────┼─────────┼──────────┤
│ 2025-03-14 18:00:00 │     101 │ harbor   │
│ 2025-03-14 18:00:00 │       7 │ old mill │
├─────────────────────┴─────────┴──────────┤
│ 2 rows                         3 columns │
└──────────────────────────────────────────┘
";

fn plain() -> Vec<Fact> {
    polls(PLAIN, &options()).unwrap().facts
}

fn with_columns(names: &str) -> ReadOptions {
    let columns = Some(names.split(',').map(String::from).collect());
    ReadOptions { form: FileForm { columns, ..FileForm::default() }, ..options() }
}

#[test]
fn what_a_client_draws_is_no_row_even_when_a_file_has_many_tables() {
    let ruled = PLAIN.replacen('\n', "\n----,------,---\n", 1) + "\n(2 rows affected)\n";
    let tables = [
        MYSQL.to_owned(),
        format!("mysql> SELECT NOW(), char_id, last_map FROM `char`;\n{MYSQL}"),
        format!("-----\nSELECT NOW(), char_id, last_map FROM `char`\n-----\n\n{MYSQL}\nBye\n"),
        PSQL.into(),
        PSQL.replace('|', "│").replace("--", "──").replace('+', "┼"),
        SSMS.replace('\n', "\r\n"),
        DUCKDB.into(),
        ruled.replace(',', "|"),
        ruled,
        PLAIN.replace(',', "|") + "(2 rows)\n",
        PLAIN.replace(',', "\t").replace("time", "UTC_TIMESTAMP(3)"),
    ];
    for table in tables {
        let read = |text: &str| polls(text, &options()).map(|reading| reading.facts);
        assert_eq!(read(&table), Ok(plain()), "{table}");
        assert_eq!(read(&table.repeat(2)), Ok([plain(), plain()].concat()), "{table}");
    }
}

#[test]
fn each_aligned_table_is_cut_by_its_own_rule() {
    let narrow =
        "map      char_id time\n-------- ------- ----------\nold mill 7       1741975200\n";
    let wide = "map           char_id time\n------------- ------- ----------\nthe old docks 7       1741975200\n";
    let maps = polls([narrow, wide].concat(), &options()).unwrap().facts.into_iter();
    assert_eq!(maps.filter_map(|fact| fact.map).collect::<Vec<_>>(), ["old mill", "the old docks"]);
}

#[test]
fn names_that_look_like_layout_stay_whole() {
    let map_of = |table: String| polls(table, &options()).unwrap().facts.remove(1).map.unwrap();
    assert_eq!(map_of(MYSQL.replace("old mill", "\"a|b, c ")), "\"a|b, c");
    // Padded to the width that it has on the screen, which is two for each letter.
    let wide = "map       char_id time\n--------- ------- ----------\nharbor    101     1741975200\nゲフェン  7       1741975200\n";
    assert_eq!(map_of(wide.into()), "ゲフェン");
}

#[test]
fn unpadded_columns_are_read_unless_a_space_makes_a_row_ambiguous() {
    let table = "time char_id map\n---- ------- ---\n2025-03-14 18:00:00.000 101 harbor\n";
    assert_eq!(polls(table, &options()).unwrap().facts, plain()[..1]);
    let message = polls(table.replace("harbor", "old mill"), &options()).unwrap_err();
    assert_says(&message, &["line 3", "sqlcmd -s"]);
}

#[test]
fn a_one_column_catalog_has_only_its_maps() {
    let lists = [
        "map\n---\nharbor\nold, mill\n\n(2 rows affected)\n",
        "map\n---\nharbor\n\n(1 row(s) affected)\nmap\n---\nold, mill\n\n(1개 행이 영향을 받음)\n",
        "    map\n-----------\n harbor\n old, mill\n(2 lignes)\n",
        "+-----------+\n| map       |\n+-----------+\n| harbor    |\n| old, mill |\n+-----------+\n2 rows in set (0.001 sec)\n",
        "| map |\n|:--|\n| harbor |\n| old, mill |\n",
        "map\nharbor\n\"old, mill\"\n(2 Zeilen)\n",
    ];
    let names = |list: &str| {
        catalogs::read(list).map(|(maps, _)| maps.into_iter().map(|(name, _)| name).collect())
    };
    for list in lists {
        assert_eq!(names(list), Ok(vec!["harbor".to_owned(), "old, mill".into()]), "{list}");
    }
    assert_eq!(names("map\nharbor\n(room 7)\n"), Ok(vec!["harbor".into(), "(room 7)".into()]));
}

#[test]
fn output_that_is_not_the_whole_table_is_refused() {
    let cases = [
        (
            "map\n---\nharbor\nMsg 1205, Level 13, State 51\n",
            "line 4: the database client reported",
        ),
        ("-[ RECORD 1 ]\nmap | harbor\n-[ RECORD 2 ]\nmap | cave\n", "a row to a line"),
        ("│ map │\n├─────┤\n│ a │\n│ · │\n│ 90 rows (40 shown) │\n", "a whole table"),
    ];
    for (file, cause) in cases {
        assert_says(&catalogs::read(file).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_query_that_found_nobody_is_no_error() {
    for file in ["", "\n", "Empty set (0.00 sec)\n", "time|char_id|map\n(0 rows)\n"] {
        let reading = polls(file, &options()).unwrap();
        assert!(reading.facts.is_empty());
        assert_says(&reading.notes(), &["empty"]);
    }
    let late = "Empty set (0.00 sec)\n".repeat(100) + MYSQL;
    assert_eq!(polls(late, &options()).unwrap().facts, plain());
    let nobody = polls("time,player,map\n1741975200,NULL,NULL\n", &options()).unwrap();
    assert_eq!(nobody.actions(), [Action::Nobody]);
}

#[test]
fn columns_names_the_cells_of_a_file_with_no_header_or_a_useless_one() {
    let body = PLAIN.split_once('\n').unwrap().1;
    let without = |table: &str, word: &str| {
        table.lines().filter(|line| !line.contains(word)).collect::<Vec<_>>().join("\n")
    };
    let files = [
        format!("\u{feff}{body}"),
        body.replace(',', "\t"),
        body.replace(',', ";") + "(2 rows affected)\n",
        without(MYSQL, "NOW"),
        without(PSQL, "now"),
        format!("Zeit,Spieler,Karte\n{body}"),
        SSMS.into(),
    ];
    for file in files {
        assert_eq!(
            polls(&file, &with_columns("time,player,map")).map(|got| got.facts),
            Ok(plain()),
            "{file}"
        );
    }
    assert_says(&polls(body, &options()).unwrap_err(), &["--columns"]);
    assert_says(
        &polls("1741975200,7,harbor,90\n", &with_columns("time,player,map")).unwrap_err(),
        &["--columns must name"],
    );
}
