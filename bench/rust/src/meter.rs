//! The twin of ../../meter.cpp, which gives the reasons for its choices. Change them together.
//!
//! The meter and the allocation count belong to the one thread that the runtime has.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use crate::options::Options;
use crate::workload::KEY_COUNT;

const WARM_UP: Duration = Duration::from_millis(150);
const BUCKETS_PER_E: f64 = 100.0;
const BUCKETS: usize = 3000;

thread_local! {
    static METER: RefCell<Option<Meter>> = const { RefCell::new(None) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: each call goes on to `System` unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// One request in flight.
pub struct Ticket {
    pub key: i64,
    started: Option<Instant>,
}

/// Begins the warm-up.
pub fn install(options: &Options) {
    let scan = options.workload.page_rows() > 0;
    METER.set(Some(Meter {
        started: 0,
        key_mask: if scan { 0 } else { KEY_COUNT - 1 },
        sample_period: if scan || options.in_flight == 1 {
            1
        } else {
            17
        },
        until_sample: 1,
        window: options.in_flight,
        until_window_end: options.in_flight,
        finished: 0,
        duration: options.duration,
        phase_end: Instant::now() + WARM_UP,
        begin: None,
        latencies: vec![0; BUCKETS],
    }));
}

/// Call just before binding a request's values.
pub fn start() -> Ticket {
    with_meter(Meter::start)
}

/// Call once the answer has been read and checked. The last call ends the process.
pub fn finish(ticket: Ticket) {
    with_meter(|meter| meter.finish(ticket));
}

fn with_meter<T>(action: impl FnOnce(&mut Meter) -> T) -> T {
    METER.with_borrow_mut(|meter| action(meter.as_mut().expect("the meter is installed")))
}

struct Totals {
    wall: Instant,
    cpu_us: f64,
    allocations: u64,
    requests: usize,
}

struct Meter {
    started: i64,
    key_mask: i64,
    sample_period: usize,
    until_sample: usize,
    window: usize,
    until_window_end: usize,
    finished: usize,
    duration: Duration,
    phase_end: Instant,
    begin: Option<Totals>,
    latencies: Vec<u32>,
}

impl Meter {
    fn start(&mut self) -> Ticket {
        let key = self.started & self.key_mask;
        self.started += 1;
        self.until_sample -= 1;
        let started = (self.until_sample == 0).then(|| {
            self.until_sample = self.sample_period;
            Instant::now()
        });
        Ticket { key, started }
    }

    fn finish(&mut self, ticket: Ticket) {
        if let Some(started) = ticket.started {
            let bucket = (started.elapsed().as_secs_f64() * 1e9 + 1.0).ln() * BUCKETS_PER_E;
            self.latencies[(bucket as usize).min(BUCKETS - 1)] += 1;
        }
        self.until_window_end -= 1;
        if self.until_window_end == 0 {
            self.end_window();
        }
    }

    fn end_window(&mut self) {
        self.until_window_end = self.window;
        self.finished += self.window;
        if Instant::now() < self.phase_end {
            return;
        }
        let totals = Totals {
            wall: Instant::now(),
            cpu_us: process_cpu_us(),
            allocations: ALLOCATIONS.get(),
            requests: self.finished,
        };
        if let Some(begin) = &self.begin {
            self.report(begin, &totals);
        }
        self.latencies.fill(0);
        self.phase_end = totals.wall + self.duration;
        self.begin = Some(totals);
    }

    fn latency_us(&self, quantile: f64) -> f64 {
        let mut remaining = quantile * f64::from(self.latencies.iter().sum::<u32>());
        let bucket = self.latencies.iter().take_while(|&&count| {
            remaining -= f64::from(count);
            remaining > 0.0
        });
        ((bucket.count() as f64 + 0.5) / BUCKETS_PER_E).exp() / 1e3
    }

    fn report(&self, begin: &Totals, end: &Totals) -> ! {
        let requests = (end.requests - begin.requests) as f64;
        println!(
            r#"{{"cpu_us":{},"per_second":{},"p50_us":{},"p99_us":{},"allocations":{},"peak_kib":{}}}"#,
            (end.cpu_us - begin.cpu_us) / requests,
            requests / (end.wall - begin.wall).as_secs_f64(),
            self.latency_us(0.5),
            self.latency_us(0.99),
            (end.allocations - begin.allocations) as f64 / requests,
            peak_kib().unwrap_or(0),
        );
        std::process::exit(0)
    }
}

fn process_cpu_us() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3
}

fn peak_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:");
    words.nth(1)?.parse().ok()
}
