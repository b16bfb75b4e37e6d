//! The command line of ../../options.hpp. The runner gives every setting.

use std::collections::HashMap;
use std::str::FromStr;
use std::time::Duration;

use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Select,
    Page,
    Insert,
    Upload,
    Batch,
}

pub struct Options {
    pub port: u16,
    pub work: Work,
    pub way: String,
    pub cql: String,
    pub shape: String,
    pub in_flight: usize,
    pub threads: usize,
    pub rows: usize,
    pub tally: i64,
    pub bytes: usize,
    pub rate: u32,
    pub tls: bool,
    pub lz4: bool,
    pub warm_up: Duration,
    pub duration: Duration,
    pub tasks: bool,
    pub coalesce: u8,
}

struct Settings(HashMap<String, String>);

impl Settings {
    fn get<T: FromStr>(&self, name: &str) -> Result<T> {
        let parsed = self.0.get(name).and_then(|text| text.parse().ok());
        parsed.ok_or_else(|| format!("the setting {name} is bad or missing").into())
    }

    fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self.get::<u8>(name)? != 0)
    }

    fn seconds(&self, name: &str) -> Result<Duration> {
        Ok(Duration::try_from_secs_f64(self.get(name)?)?)
    }
}

impl Options {
    pub fn parse() -> Result<Self> {
        let mut given = Settings(HashMap::new());
        for word in std::env::args().skip(1) {
            let (name, value) = word.split_once('=').ok_or("expected NAME=VALUE")?;
            given.0.insert(name.into(), value.into());
        }
        Ok(Self {
            port: given.get("port")?,
            work: match given.get::<String>("work")?.as_str() {
                "select" => Work::Select,
                "page" => Work::Page,
                "insert" => Work::Insert,
                "upload" => Work::Upload,
                "batch" => Work::Batch,
                _ => return Err("there is no such work".into()),
            },
            way: given.get("way")?,
            cql: given.get("cql")?,
            shape: given.get("shape")?,
            in_flight: given.get("in_flight")?,
            threads: given.get("threads")?,
            rows: given.get("rows")?,
            tally: given.get("tally")?,
            bytes: given.get("bytes")?,
            rate: given.get("rate")?,
            tls: given.is_on("tls")?,
            lz4: given.is_on("lz4")?,
            warm_up: given.seconds("warm_up")?,
            duration: given.seconds("seconds")?,
            tasks: given.is_on("tasks")?,
            coalesce: given.get("coalesce")?,
        })
    }
}
