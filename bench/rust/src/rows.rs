//! Reads every value of an answer, with the types that borrow and do not allocate.

use std::hint::black_box;
use std::net::IpAddr;

use scylla::DeserializeValue;
use scylla::deserialize::row::DeserializeRow;
use scylla::deserialize::value::{ListlikeIterator, MapIterator, VectorIterator};
use scylla::response::query_result::QueryRowsResult;
use scylla::value::{
    CqlDate, CqlDecimalBorrowed, CqlDuration, CqlTime, CqlTimestamp, CqlTimeuuid, CqlVarintBorrowed,
};
use uuid::Uuid;

use crate::Result;
use crate::workload::{INSERT_TEXT, Workload};

#[derive(DeserializeValue)]
#[scylla(flavor = "enforce_order", skip_name_checks)]
#[allow(dead_code, reason = "`black_box` is what reads the other fields")]
struct Place<'a> {
    street: &'a str,
    zip: i32,
    height: f64,
}

type Collections<'a> = (
    i64,
    ListlikeIterator<'a, 'a, i32>,
    ListlikeIterator<'a, 'a, &'a str>,
    MapIterator<'a, 'a, &'a str, i64>,
);

pub fn read(workload: Workload, answer: &QueryRowsResult, key: i64) -> Result<()> {
    let page = Page {
        answer,
        rows: workload.page_rows(),
    };
    match workload {
        Workload::Select => read_point(answer, key),
        Workload::Numbers => page
            .read(|row: &mut (i64, i8, i16, i32, f32, f64)| Ok((row.0, i64::from(row.3) == row.0))),
        Workload::Strings => {
            page.read(|row: &mut (i64, &str, &str, &[u8])| Ok((row.0, row.1.len() == 24)))
        }
        Workload::Times => page.read(
            |row: &mut (i64, CqlTimestamp, CqlDate, CqlTime, CqlDuration)| {
                Ok((row.0, i64::from(row.4.days) == row.0))
            },
        ),
        Workload::Ids => page.read(|row: &mut (i64, Uuid, CqlTimeuuid, IpAddr, IpAddr)| {
            Ok((row.0, row.4.is_ipv6()))
        }),
        Workload::Decimals => {
            page.read(|row: &mut (i64, CqlVarintBorrowed, CqlDecimalBorrowed)| {
                Ok((row.0, row.2.as_signed_be_bytes_slice_and_exponent().1 == 2))
            })
        }
        Workload::Collections => page.read(read_collections),
        Workload::Records => page.read(|row: &mut (i64, (i32, &str, f64), Place)| {
            Ok((row.0, i64::from(row.2.zip) == row.0))
        }),
        Workload::Vectors => {
            let mut numbers = [0.0; 1536];
            page.read(|(id, elements): &mut (i64, VectorIterator<f32>)| {
                for (number, element) in numbers.iter_mut().zip(elements) {
                    *number = element?;
                }
                Ok((*id, black_box(&numbers).last() == Some(&(*id as f32))))
            })
        }
        _ => page.read(|row: &mut (i64, CqlTimestamp, f64, bool, &str, Uuid)| {
            Ok((row.0, row.4.len() == 24))
        }),
    }
}

/// The canned server answers every select with key 42.
fn read_point(answer: &QueryRowsResult, key: i64) -> Result<()> {
    let (k, v) = answer.single_row::<(i64, &str)>()?;
    if (k != key && k != 42) || v.len() != INSERT_TEXT.len() {
        return Err("a select got a wrong row".into());
    }
    Ok(())
}

fn read_collections((id, list, set, map): &mut Collections) -> Result<(i64, bool)> {
    let (mut sum, mut count) = (0, 0);
    for number in list {
        sum += i64::from(number?);
    }
    for member in set {
        black_box(member?);
        count += 1;
    }
    for entry in map {
        black_box(entry?);
        count += 1;
    }
    Ok((*id, sum == 8 * *id && count == 8))
}

struct Page<'a> {
    answer: &'a QueryRowsResult,
    rows: i64,
}

impl<'a> Page<'a> {
    /// `check` gives a row's id, and whether its other columns are right.
    #[inline(never)]
    fn read<Row: DeserializeRow<'a, 'a>>(
        &self,
        mut check: impl FnMut(&mut Row) -> Result<(i64, bool)>,
    ) -> Result<()> {
        let mut next_id = 0;
        for row in self.answer.rows::<Row>()? {
            let mut row = row?;
            if check(&mut row)? != (next_id, true) {
                return Err("a page has a wrong row".into());
            }
            black_box(&row);
            next_id += 1;
        }
        if next_id != self.rows {
            return Err("a page has a wrong number of rows".into());
        }
        Ok(())
    }
}
