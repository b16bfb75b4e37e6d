//! The requests. The values are those of ../../workload.hpp.

use scylla::client::session::Session;
use scylla::statement::Consistency;
use scylla::statement::batch::{Batch, BatchType};
use scylla::statement::prepared::PreparedStatement;

use crate::{Result, meter, rows};

pub const KEY_COUNT: i64 = 4096;
pub const INSERT_TEXT: &str = "The quick brown fox jumps over the lazy dog, then naps till noon";
const BATCH_SIZE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    Insert,
    Batch,
    Select,
    Scan,
    Lz4,
    Numbers,
    Strings,
    Times,
    Ids,
    Decimals,
    Collections,
    Records,
    Vectors,
}

impl Workload {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "insert" => Self::Insert,
            "batch" => Self::Batch,
            "select" => Self::Select,
            "scan" => Self::Scan,
            "lz4" => Self::Lz4,
            "numbers" => Self::Numbers,
            "strings" => Self::Strings,
            "times" => Self::Times,
            "ids" => Self::Ids,
            "decimals" => Self::Decimals,
            "collections" => Self::Collections,
            "records" => Self::Records,
            "vectors" => Self::Vectors,
            _ => return None,
        })
    }

    fn cql(self) -> &'static str {
        match self {
            Self::Insert | Self::Batch => "INSERT INTO bench.kv (k, v) VALUES (?, ?)",
            Self::Select => "SELECT k, v FROM bench.kv WHERE k = ?",
            Self::Scan | Self::Lz4 => {
                "SELECT id, ts, score, flag, name, tag FROM bench.wide WHERE p = ?"
            }
            Self::Numbers => "SELECT id, a, b, c, d, e FROM bench.numbers WHERE p = ?",
            Self::Strings => "SELECT id, a, b, c FROM bench.strings WHERE p = ?",
            Self::Times => "SELECT id, a, b, c, d FROM bench.times WHERE p = ?",
            Self::Ids => "SELECT id, a, b, c, d FROM bench.ids WHERE p = ?",
            Self::Decimals => "SELECT id, a, b FROM bench.decimals WHERE p = ?",
            Self::Collections => "SELECT id, a, b, c FROM bench.collections WHERE p = ?",
            Self::Records => "SELECT id, a, b FROM bench.records WHERE p = ?",
            Self::Vectors => "SELECT id, a FROM bench.vectors WHERE p = ?",
        }
    }

    /// Zero unless it reads a page.
    pub fn page_rows(self) -> i64 {
        match self {
            Self::Insert | Self::Batch | Self::Select => 0,
            Self::Scan | Self::Lz4 => 5000,
            Self::Vectors => 50,
            _ => 2000,
        }
    }
}

pub struct Client {
    session: Session,
    statement: PreparedStatement,
    batch: Batch,
    workload: Workload,
}

impl Client {
    pub async fn new(session: Session, workload: Workload) -> Result<Self> {
        let mut statement = session.prepare(workload.cql()).await?;
        statement.set_consistency(Consistency::LocalQuorum);
        statement.set_use_cached_result_metadata(true);
        let inserts = vec![statement.clone().into(); BATCH_SIZE];
        let mut batch = Batch::new_with_statements(BatchType::Unlogged, inserts);
        batch.set_consistency(Consistency::LocalQuorum);
        Ok(Self {
            session,
            statement,
            batch,
            workload,
        })
    }

    /// Makes one metered request, and reads and checks its answer.
    pub async fn request(&self) -> Result<()> {
        let Self {
            session,
            statement,
            batch,
            workload,
        } = self;
        let ticket = meter::start();
        match workload {
            Workload::Insert => {
                session
                    .execute_unpaged(statement, (ticket.key, INSERT_TEXT))
                    .await?;
            }
            Workload::Batch => {
                // Boxed, so that it does not enlarge the futures of the other workloads.
                Box::pin(async {
                    let values = [(ticket.key, INSERT_TEXT); BATCH_SIZE];
                    session.batch(batch, &values[..]).await
                })
                .await?;
            }
            _ => {
                let answer = session.execute_unpaged(statement, (ticket.key,)).await?;
                rows::read(*workload, &answer.into_rows_result()?, ticket.key)?;
            }
        }
        meter::finish(ticket);
        Ok(())
    }
}
