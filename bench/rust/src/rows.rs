//! Reads every value of a page, with the types that borrow and do not allocate.

use std::hint::black_box;
use std::net::IpAddr;

use scylla::deserialize::row::{ColumnIterator, DeserializeRow, RawColumn};
use scylla::deserialize::value::{DeserializeValue, ListlikeIterator, MapIterator, VectorIterator};
use scylla::frame::response::result::{CollectionType, ColumnType, NativeType};
use scylla::response::query_result::QueryRowsResult;
use scylla::value::{
    CqlDate, CqlDecimalBorrowed, CqlDuration, CqlTime, CqlTimestamp, CqlTimeuuid, CqlVarintBorrowed,
};
use uuid::Uuid;

use crate::Result;
use crate::tally::{Sum, Tally, record, sum_of};

type Items<'a, T> = ListlikeIterator<'a, 'a, T>;
type Entries<'a> = MapIterator<'a, 'a, &'a str, i64>;
type Wide<Text> = (i64, CqlTimestamp, f64, bool, Text, Uuid);
type Nulls<'a> = (i64, Option<i32>, Option<f64>, Option<&'a str>, Option<i64>);

record!(DeserializeValue Place<'a> { street: &'a str, zip: i32, height: f64 });
record!(DeserializeRow Twenty<'a> {
    id: i64, c1: i32, c2: f64, c3: &'a str,
    c4: i64, c5: i32, c6: f64, c7: &'a str,
    c8: i64, c9: i32, c10: f64, c11: &'a str,
    c12: i64, c13: i32, c14: f64, c15: &'a str,
    c16: i64, c17: i32, c18: f64, c19: &'a str,
});
record!(DeserializeValue Person<'a> { name: &'a str, home: Place<'a>, earlier: Vec<Place<'a>> });

/// Gives the tally of a page.
pub type Reader = fn(&QueryRowsResult) -> Result<i64>;

pub fn reader_of(shape: &str) -> Result<Reader> {
    Ok(match shape {
        "wide" => |page| read::<Wide<&str>>(page),
        "owned" => read_owned,
        "dynamic" => read_dynamic,
        "single" => |page| read::<(i64,)>(page),
        "twenty" => |page| read::<Twenty>(page),
        "blob" => |page| read::<(i64, &[u8])>(page),
        "nulls" => |page| read::<Nulls>(page),
        "nested" => |page| read::<(i64, Person)>(page),
        "numbers" => |page| read::<(i64, i8, i16, i32, f32, f64)>(page),
        "strings" => |page| read::<(i64, &str, &str, &[u8])>(page),
        "times" => |page| read::<(i64, CqlTimestamp, CqlDate, CqlTime, CqlDuration)>(page),
        "ids" => |page| read::<(i64, Uuid, CqlTimeuuid, IpAddr, IpAddr)>(page),
        "decimals" => |page| read::<(i64, CqlVarintBorrowed, CqlDecimalBorrowed)>(page),
        "collections" => |page| read::<(i64, Items<i32>, Items<&str>, Entries)>(page),
        "records" => |page| read::<(i64, (i32, &str, f64), Place)>(page),
        "vectors" => |page| read::<(i64, VectorIterator<f32>)>(page),
        _ => return Err("there is no such shape".into()),
    })
}

fn read<'a, Row: DeserializeRow<'a, 'a> + Tally>(page: &'a QueryRowsResult) -> Result<i64> {
    Ok(sum_of(page.rows::<Row>()?)?)
}

fn read_owned(page: &QueryRowsResult) -> Result<i64> {
    let mut kept = Vec::with_capacity(page.rows_num());
    let mut sum = 0;
    for row in page.rows::<Wide<String>>()? {
        let row = row?;
        sum += row.0 + row.4.len() as i64 + 4;
        kept.push(row);
    }
    black_box(&kept);
    Ok(sum)
}

/// Learns the types from the answer. `Row` and `CqlValue` would do that too, but they allocate.
fn read_dynamic(page: &QueryRowsResult) -> Result<i64> {
    let mut sum = 0;
    for row in page.rows::<ColumnIterator>()? {
        for column in row? {
            sum += read_column(&column?)?;
        }
    }
    Ok(sum)
}

#[inline(always)]
fn read_column<'a>(column: &RawColumn<'a, 'a>) -> Result<i64> {
    #[inline(always)]
    fn read_as<'a, T: DeserializeValue<'a, 'a> + Tally>(column: &RawColumn<'a, 'a>) -> Sum {
        T::deserialize(column.spec.typ(), column.slice)?.tally()
    }

    use ColumnType::{Collection, Native};
    let sum = match column.spec.typ() {
        _ if column.slice.is_none() => Ok(0),
        Native(NativeType::Int) => read_as::<i32>(column),
        Native(NativeType::BigInt) => read_as::<i64>(column),
        Native(NativeType::Double) => read_as::<f64>(column),
        Native(NativeType::Boolean) => read_as::<bool>(column),
        Native(NativeType::Timestamp) => read_as::<CqlTimestamp>(column),
        Native(NativeType::Uuid) => read_as::<Uuid>(column),
        Native(NativeType::Text) => read_as::<&str>(column),
        Native(NativeType::Blob) => read_as::<&[u8]>(column),
        Collection { typ, .. } => match typ {
            CollectionType::List(_) => read_as::<Items<i32>>(column),
            CollectionType::Set(_) => read_as::<Items<&str>>(column),
            _ => read_as::<Entries>(column),
        },
        _ => return Err("a column has a type that no shape is drawn with".into()),
    };
    Ok(sum?)
}
