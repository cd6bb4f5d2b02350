//! Rows come back from a Parquet file as they went in.

use mcp_passport_store::table::{Row, TableWriter, read};
use mcp_passport_store::{JsonText, Timestamp, table};

table! {
    struct Part {
        name: String,
        sizes: Vec<i64>,
        note: Option<String>,
    }

    struct Whole in "wholes" {
        key: String,
        share: f64,
        is_new: Option<bool>,
        at: Option<Timestamp>,
        json: JsonText,
        main: Option<Part>,
        parts: Vec<Part>,
        tags: Option<Vec<String>>,
    }

    struct Later in "wholes" {
        added: Vec<Part>,
        key: String,
    }

    struct Mistyped in "wholes" {
        key: i64,
    }
}

fn whole(number: i64) -> Whole {
    let part = |size: i64| Part {
        name: format!("part {size}"),
        sizes: (0..size).collect(),
        note: (size == 1).then(String::new),
    };
    Whole {
        key: number.to_string(),
        share: number as f64 / 4.0,
        is_new: (number % 3 > 0).then_some(number % 2 == 0),
        at: (number % 2 == 0).then_some(Timestamp(number)),
        json: JsonText::of(&[number]),
        main: (number % 5 > 0).then(|| part(number % 5)),
        parts: (0..number % 4).map(part).collect(),
        tags: (number % 7 > 0).then(|| vec!["tag".into(); number as usize % 2]),
    }
}

#[test]
fn lists_structs_and_nulls_come_back_and_other_columns_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wholes.parquet");
    let rows: Vec<_> = (0..2500).map(whole).collect();
    let mut writer = TableWriter::create(&path, Whole::COLUMNS).unwrap();
    rows.iter().for_each(|row| writer.push(row.clone()).unwrap());
    assert_eq!(writer.finish().unwrap().rows, Some(2500));

    assert_eq!(read::<Whole>(&path).unwrap().map(Result::unwrap).collect::<Vec<_>>(), rows);
    let later = read::<Later>(&path).unwrap().last().unwrap().unwrap();
    assert_eq!(later, Later { key: "2499".into(), added: Vec::new() });
    let error = read::<Mistyped>(&path).unwrap().next().unwrap().unwrap_err();
    assert!(format!("{error:#}").contains("column key: it has the unexpected type Utf8"));
}
