//! The session and its requests. The values are those of ../../workload.hpp.

use std::hint::black_box;
use std::num::NonZeroU64;
use std::time::Instant;

use openssl::ssl::{SslContextBuilder, SslMethod, SslVerifyMode};
use scylla::client::session::Session;
use scylla::client::session_builder::SessionBuilder;
use scylla::client::{Compression, WriteCoalescingDelay};
use scylla::response::query_result::QueryRowsResult;
use scylla::statement::Consistency;
use scylla::statement::batch::{Batch, BatchType};
use scylla::statement::prepared::PreparedStatement;

use crate::meter::{Meter, Ticket};
use crate::options::{Options, Work};
use crate::{Result, rows};

const INSERT_TEXT: &str = "The quick brown fox jumps over the lazy dog, then naps till noon";
const BATCH_SIZE: usize = 16;

async fn connect(options: &Options) -> Result<Session> {
    let delay = match options.coalesce {
        2 => WriteCoalescingDelay::Milliseconds(NonZeroU64::MIN),
        _ => WriteCoalescingDelay::SmallNondeterministic,
    };
    let mut builder = SessionBuilder::new()
        .known_node_addr(([127, 0, 0, 1], options.port).into())
        .compression(options.lz4.then_some(Compression::Lz4))
        .write_coalescing(options.coalesce != 0)
        .write_coalescing_delay(delay);
    if options.tls {
        let mut context = SslContextBuilder::new(SslMethod::tls())?;
        context.set_verify(SslVerifyMode::NONE);
        builder = builder.tls_context(Some(context.build()));
    }
    Ok(builder.build().await?)
}

pub struct Client {
    pub options: &'static Options,
    pub meter: Meter,
    session: Session,
    statement: PreparedStatement,
    batch: Batch,
    upload: Vec<u8>,
    owns: bool,
    read_page: rows::Reader,
}

impl Client {
    pub async fn connect(options: &'static Options) -> Result<Self> {
        let began = Instant::now();
        let session = connect(options).await?;
        let mut statement = session.prepare(options.cql.as_str()).await?;
        let meter = Meter::new(options, began.elapsed());
        statement.set_consistency(Consistency::LocalQuorum);
        statement.set_use_cached_result_metadata(true);
        let inserts = vec![statement.clone().into(); BATCH_SIZE];
        let mut batch = Batch::new_with_statements(BatchType::Unlogged, inserts);
        batch.set_consistency(Consistency::LocalQuorum);
        Ok(Self {
            options,
            meter,
            session,
            statement,
            batch,
            // Not zeros, whose pages would all be the kernel's one.
            upload: vec![1; options.bytes],
            owns: options.shape == "owned",
            read_page: rows::reader_of(&options.shape)?,
        })
    }

    /// Makes one request, reads and checks its answer, and hands the ticket in.
    pub async fn request(&self, ticket: Ticket) -> Result<()> {
        let Self {
            session,
            statement,
            batch,
            ..
        } = self;
        let key = ticket.key;
        match self.options.work {
            Work::Insert => {
                session
                    .execute_unpaged(statement, (key, INSERT_TEXT))
                    .await?;
            }
            Work::Upload => {
                session
                    .execute_unpaged(statement, (key, &self.upload[..]))
                    .await?;
            }
            Work::Batch => {
                // Boxed, so that it does not enlarge the futures of the other kinds of work.
                Box::pin(async {
                    let values = [(key, INSERT_TEXT); BATCH_SIZE];
                    session.batch(batch, &values[..]).await
                })
                .await?;
            }
            Work::Select | Work::Page => {
                let answer = session.execute_unpaged(statement, (key,)).await?;
                if !self.is_right(&answer.into_rows_result()?, key)? {
                    return Err("an answer has wrong rows".into());
                }
            }
        }
        self.meter.finish(ticket);
        Ok(())
    }

    fn is_right(&self, answer: &QueryRowsResult, key: i64) -> Result<bool> {
        let Options {
            work, rows, tally, ..
        } = *self.options;
        if work == Work::Page {
            return Ok(answer.rows_num() == rows && (self.read_page)(answer)? == tally);
        }
        let (k, v) = answer.single_row::<(i64, &str)>()?;
        if self.owns {
            black_box(v.to_owned());
        }
        // The canned server answers every select with key 42.
        Ok((k == key || k == 42) && v.len() == INSERT_TEXT.len())
    }
}
