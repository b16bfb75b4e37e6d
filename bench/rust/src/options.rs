//! The command line that every benchmark client takes.

use crate::Result;
use crate::workload::Workload;

const USAGE: &str = "usage: bench-rust PORT WORKLOAD IN_FLIGHT SECONDS callback|future \
                     [tasks=0|1] [coalesce=0|1|2]";

#[derive(Clone, Copy)]
pub enum Style {
    Callback,
    Future,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub port: u16,
    pub workload: Workload,
    pub in_flight: usize,
    pub duration: std::time::Duration,
    pub style: Style,
    pub tasks: bool,
    pub coalesce: u8,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let args: Vec<String> = std::env::args().skip(1).collect();
        Self::from_args(&args).ok_or_else(|| USAGE.into())
    }

    fn from_args(args: &[String]) -> Option<Self> {
        let [port, workload, in_flight, seconds, style, settings @ ..] = args else {
            return None;
        };
        let mut options = Self {
            port: port.parse().ok()?,
            workload: Workload::named(workload)?,
            in_flight: in_flight.parse().ok().filter(|&count| count > 0)?,
            duration: std::time::Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?,
            style: match style.as_str() {
                "callback" => Style::Callback,
                "future" => Style::Future,
                _ => return None,
            },
            tasks: true,
            coalesce: 1,
        };
        for setting in settings {
            match setting.split_once('=')? {
                ("tasks", value @ ("0" | "1")) => options.tasks = value == "1",
                ("coalesce", value @ ("0" | "1" | "2")) => options.coalesce = value.parse().ok()?,
                _ => return None,
            }
        }
        Some(options)
    }
}
