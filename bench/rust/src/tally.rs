//! The tally of ../../workload.hpp, for each type that a page is read into.

use std::hint::black_box;
use std::net::IpAddr;

use scylla::deserialize::DeserializationError;
use scylla::deserialize::value::{DeserializeValue, ListlikeIterator, MapIterator, VectorIterator};
use scylla::value::{
    CqlDate, CqlDecimalBorrowed, CqlDuration, CqlTime, CqlTimestamp, CqlTimeuuid, CqlVarintBorrowed,
};
use uuid::Uuid;

const VECTOR_DIMENSION: usize = 1536;

pub type Sum = Result<i64, DeserializationError>;

pub trait Tally {
    /// Reads whatever of the value is still unread.
    fn tally(self) -> Sum;
}

macro_rules! simple {
    (|$value:ident| $tally:expr; $($type:ty),+) => {$(
        impl Tally for $type {
            #[inline(always)]
            fn tally(self) -> Sum {
                let $value = self;
                Ok($tally)
            }
        }
    )+};
}
simple!(|number| i64::from(number); i8, i16, i32, i64);
simple!(|bytes| black_box(bytes).len() as i64; &str, &[u8]);
simple!(|value| { black_box(&value); 1 }; f32, f64, bool, Uuid, IpAddr, CqlTimeuuid, CqlTimestamp,
    CqlDate, CqlTime, CqlDuration, CqlVarintBorrowed<'_>, CqlDecimalBorrowed<'_>);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Tally, $($rest: Tally),*> Tally for ($first, $($rest),*) {
            #[inline(always)]
            #[allow(non_snake_case, reason = "the parts are named after their types")]
            fn tally(self) -> Sum {
                let ($first, $($rest),*) = self;
                Ok($first.tally()? $(+ $rest.tally()?)*)
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F);

/// Declares a struct that is read by position, with the given derive macro, and its tally.
macro_rules! record {
    ($derive:ident $name:ident<$life:lifetime> { $($field:ident: $type:ty),+ $(,)? }) => {
        #[derive(scylla::$derive)]
        #[scylla(flavor = "enforce_order", skip_name_checks)]
        struct $name<$life> { $($field: $type),+ }

        impl Tally for $name<'_> {
            #[inline(always)]
            fn tally(self) -> Sum {
                Ok(0 $(+ self.$field.tally()?)+)
            }
        }
    };
}
pub(crate) use record;

impl<T: Tally> Tally for Option<T> {
    #[inline(always)]
    fn tally(self) -> Sum {
        self.map_or(Ok(0), T::tally)
    }
}

#[inline(always)]
pub fn sum_of<T: Tally>(items: impl Iterator<Item = Result<T, DeserializationError>>) -> Sum {
    let mut sum = 0;
    for item in items {
        sum += item?.tally()?;
    }
    Ok(sum)
}

impl<'a, T: DeserializeValue<'a, 'a> + Tally> Tally for ListlikeIterator<'a, 'a, T> {
    fn tally(self) -> Sum {
        sum_of(self)
    }
}

impl<'a> Tally for MapIterator<'a, 'a, &'a str, i64> {
    fn tally(self) -> Sum {
        sum_of(self)
    }
}

impl<'a> Tally for VectorIterator<'a, 'a, f32> {
    fn tally(self) -> Sum {
        let mut numbers = [0.0; VECTOR_DIMENSION];
        let mut count = 0;
        for (number, element) in numbers.iter_mut().zip(self) {
            *number = element?;
            count += 1;
        }
        black_box(&numbers);
        Ok(count)
    }
}

impl<T: Tally> Tally for Vec<T> {
    fn tally(self) -> Sum {
        sum_of(self.into_iter().map(Ok))
    }
}
