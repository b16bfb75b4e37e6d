//! The Rust `scylla` driver as a peer. It takes the same command line as the C++ clients.
//!
//! The runtime has no thread of its own, which is the driver's cheapest arrangement. Rust has no
//! callbacks, so `callback` is `in_flight` loops that each await one request after another.
//!
//! Settings: `tasks=0|1` polls the futures in one `FuturesUnordered`, or spawns each as a task;
//! `coalesce=0|1|2` writes at once, after a yield (the driver's default), or after a millisecond.

mod meter;
mod options;
mod rows;
mod tally;
mod workload;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::runtime::{Builder, Runtime};
use tokio::task::unconstrained;

use options::Options;
use workload::Client;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn or_fail<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        std::process::exit(1)
    })
}

/// Runs one thread's share of `in_flight` futures from `make` to their end, again and again.
async fn drive<F>(options: &Options, make: impl Fn() -> F) -> Result<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let window = options.in_flight / options.threads;
    let mut tasks = Vec::with_capacity(window);
    let mut set = FuturesUnordered::new();
    loop {
        if options.tasks {
            tasks.extend((0..window).map(|_| tokio::spawn(make())));
            for task in tasks.drain(..) {
                task.await??;
            }
        } else {
            set.extend((0..window).map(|_| make()));
            // The set shares one task's budget, which would cut each turn short.
            while let Some(outcome) = unconstrained(set.next()).await {
                outcome?;
            }
        }
    }
}

/// Spawns it, because the future given to `block_on` is not scheduled like the driver's tasks.
fn run_as_task(
    runtime: &Runtime,
    work: impl Future<Output = Result<()>> + Send + 'static,
) -> Result<()> {
    runtime.block_on(runtime.spawn(work))?
}

/// Has a thread do `work`, while this one drives the runtime.
fn run_beside(runtime: &Runtime, work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::spawn(work);
    runtime.block_on(std::future::pending())
}

fn run() -> Result<()> {
    // Leaked, so that the futures share them without counting references.
    let options: &Options = Box::leak(Box::new(Options::parse()?));
    let runtime: &Runtime = Box::leak(Box::new(
        Builder::new_current_thread().enable_all().build()?,
    ));
    let client: &Client = Box::leak(Box::new(runtime.block_on(Client::connect(options))?));
    let request = move || client.request(client.meter.start());
    match options.way.as_str() {
        "callback" => {
            // Nobody awaits a loop that runs beside an endless one, so it reports itself.
            let chain = move || async move {
                loop {
                    or_fail(request().await);
                }
            };
            run_as_task(runtime, drive(options, chain))
        }
        "future" if options.threads == 1 => run_as_task(runtime, drive(options, request)),
        "future" => {
            let wait_for_windows = move || runtime.block_on(drive(options, request));
            for _ in 1..options.threads {
                std::thread::spawn(move || or_fail(wait_for_windows()));
            }
            wait_for_windows()
        }
        "paced" => run_beside(runtime, move || {
            client.meter.pace(|due| {
                runtime.spawn(async move { or_fail(client.request(due).await) });
            })
        }),
        "idle" => run_beside(runtime, || client.meter.idle()),
        _ => Err("there is no such way".into()),
    }
}

fn main() {
    or_fail(run());
}
