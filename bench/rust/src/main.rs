//! The Rust `scylla` driver as a peer. It takes the same command line as the C++ clients.
//!
//! Everything runs on one thread, the driver's cheapest arrangement. Rust has no callbacks, so
//! `callback` is IN_FLIGHT loops that each await one request after another.
//!
//! Settings: `tasks=0|1` polls the futures in one `FuturesUnordered`, or spawns each as a task;
//! `coalesce=0|1|2` writes at once, after a yield (the driver's default), or after a millisecond.

mod meter;
mod options;
mod rows;
mod workload;

use std::num::NonZeroU64;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use scylla::client::session_builder::SessionBuilder;
use scylla::client::{Compression, WriteCoalescingDelay};
use tokio::task::unconstrained;

use options::{Options, Style};
use workload::{Client, Workload};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs `in_flight` futures from `make` to their end, again and again.
async fn drive<F>(options: Options, make: impl Fn() -> F) -> Result<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let mut tasks = Vec::with_capacity(options.in_flight);
    let mut set = FuturesUnordered::new();
    loop {
        if options.tasks {
            tasks.extend((0..options.in_flight).map(|_| tokio::spawn(make())));
            for task in tasks.drain(..) {
                task.await??;
            }
        } else {
            set.extend((0..options.in_flight).map(|_| make()));
            // The set shares one task's budget, which would cut each turn short.
            while let Some(outcome) = unconstrained(set.next()).await {
                outcome?;
            }
        }
    }
}

async fn run(options: Options) -> Result<()> {
    let delay = match options.coalesce {
        2 => WriteCoalescingDelay::Milliseconds(NonZeroU64::MIN),
        _ => WriteCoalescingDelay::SmallNondeterministic,
    };
    let session = SessionBuilder::new()
        .known_node_addr(([127, 0, 0, 1], options.port).into())
        .compression((options.workload == Workload::Lz4).then_some(Compression::Lz4))
        .write_coalescing(options.coalesce != 0)
        .write_coalescing_delay(delay)
        .build()
        .await?;
    // Leaked, so that the futures share it without counting references.
    let client: &Client = Box::leak(Box::new(Client::new(session, options.workload).await?));

    meter::install(&options);
    match options.style {
        Style::Future => drive(options, || client.request()).await,
        Style::Callback => {
            drive(options, || async {
                loop {
                    // Nobody awaits a loop that runs beside an endless one, so it reports itself.
                    client.request().await.unwrap_or_else(|error| fail(&*error));
                }
            })
            .await
        }
    }
}

fn fail(error: &dyn std::error::Error) -> ! {
    eprintln!("{error}");
    std::process::exit(1)
}

fn main() {
    let outcome = Options::parse().and_then(|options| {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        // Spawned, because the future given to `block_on` is not scheduled like the driver's tasks.
        runtime.block_on(runtime.spawn(run(options)))?
    });
    if let Err(error) = outcome {
        fail(&*error);
    }
}
