//! The twin of ../../meter.cpp, which gives the reasons for its choices. Change them together.
//!
//! Tasks move between threads, so all share one lane.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use crate::options::{Options, Work};

const KEY_COUNT: usize = 4096;
const SAMPLE_PERIOD: usize = 17;
const BUCKETS_PER_E: f64 = 100.0;
const BUCKETS: usize = 3000;

/// One request in flight.
pub struct Ticket {
    pub key: i64,
    started: Option<Instant>,
}

struct Totals {
    wall: Instant,
    cpu_us: f64,
    requests: usize,
}

struct Phase {
    end: Instant,
    begin: Option<Totals>,
}

pub struct Meter {
    options: &'static Options,
    connect_time: Duration,
    started: AtomicUsize,
    finished: AtomicUsize,
    phase: Mutex<Phase>,
    latencies: [AtomicU32; BUCKETS],
}

impl Meter {
    /// Begins the warm-up.
    pub fn new(options: &'static Options, connect_time: Duration) -> Self {
        Self {
            options,
            connect_time,
            started: AtomicUsize::new(0),
            finished: AtomicUsize::new(0),
            phase: Mutex::new(Phase {
                end: Instant::now() + options.warm_up,
                begin: None,
            }),
            latencies: [const { AtomicU32::new(0) }; BUCKETS],
        }
    }

    /// Call just before binding a request's values.
    pub fn start(&self) -> Ticket {
        let Options {
            work,
            in_flight,
            rows,
            ..
        } = *self.options;
        let number = self.started.fetch_add(1, Relaxed);
        let is_timed = in_flight == 1 || rows > 1 || number.is_multiple_of(SAMPLE_PERIOD);
        let key = if work == Work::Page {
            0
        } else {
            number % KEY_COUNT
        };
        Ticket {
            key: key as i64,
            started: is_timed.then(Instant::now),
        }
    }

    /// Call once the answer has been read and checked. The last call ends the process.
    pub fn finish(&self, ticket: Ticket) {
        if let Some(started) = ticket.started {
            let bucket = (started.elapsed().as_secs_f64() * 1e9 + 1.0).ln() * BUCKETS_PER_E;
            self.latencies[(bucket as usize).min(BUCKETS - 1)].fetch_add(1, Relaxed);
        }
        let finished = self.finished.fetch_add(1, Relaxed) + 1;
        if finished.is_multiple_of(self.options.in_flight) {
            self.end_window(finished);
        }
    }

    /// Calls `send` at the rate of the options, with the time at which each request was due.
    pub fn pace(&self, send: impl Fn(Ticket)) -> ! {
        let mut due = Instant::now();
        loop {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            send(Ticket {
                started: Some(due),
                ..self.start()
            });
            due += Duration::from_secs(1) / self.options.rate;
        }
    }

    /// Measures doing nothing, which counts as one request.
    pub fn idle(&self) -> ! {
        loop {
            let end = self.phase.lock().unwrap().end;
            std::thread::sleep(end.saturating_duration_since(Instant::now()));
            self.end_window(self.finished.fetch_add(1, Relaxed));
        }
    }

    fn end_window(&self, requests: usize) {
        let mut phase = self.phase.lock().unwrap();
        let wall = Instant::now();
        if wall < phase.end {
            return;
        }
        let totals = Totals {
            wall,
            cpu_us: process_cpu_us(),
            requests,
        };
        if let Some(begin) = &phase.begin {
            self.report(begin, &totals);
        }
        for bucket in &self.latencies {
            bucket.store(0, Relaxed);
        }
        *phase = Phase {
            end: wall + self.options.duration,
            begin: Some(totals),
        };
    }

    fn latency_us(&self, quantile: f64) -> f64 {
        let counts = self
            .latencies
            .iter()
            .map(|count| f64::from(count.load(Relaxed)));
        let mut remaining = quantile * counts.clone().sum::<f64>();
        let bucket = counts.take_while(|count| {
            remaining -= count;
            remaining > 0.0
        });
        ((bucket.count() as f64 + 0.5) / BUCKETS_PER_E).exp() / 1e3
    }

    fn report(&self, begin: &Totals, end: &Totals) -> ! {
        let requests = (end.requests - begin.requests) as f64;
        let figures = [
            ("cpu_us", (end.cpu_us - begin.cpu_us) / requests),
            (
                "per_second",
                requests / (end.wall - begin.wall).as_secs_f64(),
            ),
            ("p50_us", self.latency_us(0.5)),
            ("p99_us", self.latency_us(0.99)),
            ("p999_us", self.latency_us(0.999)),
            ("connect_ms", self.connect_time.as_secs_f64() * 1e3),
            ("peak_kib", peak_kib().unwrap_or(0.0)),
        ];
        let members = figures.map(|(name, value)| format!(r#""{name}":{value}"#));
        println!("{{{}}}", members.join(","));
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

fn peak_kib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:");
    words.nth(1)?.parse().ok()
}
