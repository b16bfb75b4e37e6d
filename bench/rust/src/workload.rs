//! The requests, and the checks on their answers. The values are those of ../../workload.hpp.

use std::hint::black_box;

use scylla::client::session::Session;
use scylla::response::query_result::QueryResult;
use scylla::statement::Consistency;
use scylla::statement::prepared::PreparedStatement;
use scylla::value::CqlTimestamp;
use uuid::Uuid;

use crate::{Result, meter};

pub const KEY_COUNT: i64 = 4096;
const INSERT_TEXT: &str = "The quick brown fox jumps over the lazy dog, then naps till noon";
const SCAN_ROWS: i64 = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    Insert,
    Select,
    Scan,
}

pub struct Client {
    session: Session,
    statement: PreparedStatement,
    workload: Workload,
}

impl Client {
    pub async fn new(session: Session, workload: Workload) -> Result<Self> {
        let cql = match workload {
            Workload::Insert => "INSERT INTO bench.kv (k, v) VALUES (?, ?)",
            Workload::Select => "SELECT k, v FROM bench.kv WHERE k = ?",
            Workload::Scan => "SELECT id, ts, score, flag, name, tag FROM bench.wide WHERE p = ?",
        };
        let mut statement = session.prepare(cql).await?;
        statement.set_consistency(Consistency::LocalQuorum);
        statement.set_use_cached_result_metadata(true);
        Ok(Self {
            session,
            statement,
            workload,
        })
    }

    /// Makes one metered request, and reads and checks its answer.
    pub async fn request(&self) -> Result<()> {
        let Self {
            session,
            statement,
            workload,
        } = self;
        let ticket = meter::start();
        if *workload == Workload::Insert {
            session
                .execute_unpaged(statement, (ticket.key, INSERT_TEXT))
                .await?;
        } else {
            let answer = session.execute_unpaged(statement, (ticket.key,)).await?;
            match workload {
                Workload::Select => read_point(answer, ticket.key)?,
                _ => read_page(answer)?,
            }
        }
        meter::finish(ticket);
        Ok(())
    }
}

/// The canned server answers every select with key 42.
fn read_point(answer: QueryResult, key: i64) -> Result<()> {
    let rows = answer.into_rows_result()?;
    let (k, v) = rows.single_row::<(i64, &str)>()?;
    if (k != key && k != 42) || v.len() != INSERT_TEXT.len() {
        return Err("a select got a wrong row".into());
    }
    Ok(())
}

fn read_page(answer: QueryResult) -> Result<()> {
    let rows = answer.into_rows_result()?;
    let mut next_id = 0;
    for row in rows.rows::<(i64, CqlTimestamp, f64, bool, &str, Uuid)>()? {
        let row @ (id, _, _, _, name, _) = row?;
        if id != next_id || name.len() != 24 {
            return Err("a scan got a wrong row".into());
        }
        black_box(&row);
        next_id += 1;
    }
    if next_id != SCAN_ROWS {
        return Err("a scan got a wrong number of rows".into());
    }
    Ok(())
}
