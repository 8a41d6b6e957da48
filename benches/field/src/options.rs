//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use harness::{Direction, Effort};
use serde::Serialize;

/// A group of rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    /// 32 to 64 KiB of payload, warm
    Cache,
    /// A span of 128 MiB or more, cold
    Memory,
    /// At most 256 bytes, timed per call
    Tiny,
    /// Building sections, gathers and plans
    SetUp,
}

impl Size {
    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cache => "cache",
            Self::Memory => "memory",
            Self::Tiny => "tiny",
            Self::SetUp => "set-up",
        }
    }
}

/// The flags that every program takes.
#[derive(clap::Args, Serialize)]
pub struct Common {
    /// Sample for a tenth as long
    #[arg(long)]
    pub quick: bool,

    /// Sample for five times as long, which a busy host needs
    #[arg(long, conflicts_with = "quick")]
    pub patient: bool,

    /// Cap stridewise at its portable kernels
    #[arg(long)]
    pub portable: bool,

    /// Start the buffers this many bytes past a cache line; 16 is where glibc puts a large `Vec`
    #[arg(long, default_value = "16")]
    #[arg(value_parser = PossibleValuesParser::new(["0", "16", "32", "48"]).try_map(|s| s.parse::<usize>()))]
    pub offset: usize,
}

impl Common {
    /// Warm samples for `seconds`, scaled as the flags say.
    pub fn warm(&self, seconds: f64) -> Effort {
        Effort::warm(self.scale(seconds))
    }

    /// Cold samples for `seconds`, scaled as the flags say.
    pub fn cold(&self, seconds: f64) -> Effort {
        Effort::cold(self.scale(seconds))
    }

    /// The effort for one row of this size.
    pub fn effort(&self, size: Size) -> Effort {
        if size == Size::Memory { self.cold(2.0) } else { self.warm(0.3) }
    }

    fn scale(&self, seconds: f64) -> f64 {
        match (self.quick, self.patient) {
            (true, _) => seconds / 10.0,
            (_, true) => seconds * 5.0,
            _ => seconds,
        }
    }
}

/// Packs and unpacks every workload with stridewise, hand loops and other libraries.
#[derive(clap::Parser)]
#[command(name = "workloads")]
pub struct Options {
    /// Run only the rows whose name contains one of these
    pub(crate) rows: Vec<String>,

    /// Run only these groups of rows
    #[arg(short, long, value_delimiter = ',', default_value = "cache,tiny,set-up,memory")]
    pub(crate) size: Vec<Size>,

    /// Run only this direction
    #[arg(short, long, value_delimiter = ',', default_value = "pack,unpack")]
    pub(crate) direction: Vec<Direction>,

    /// The folder for workloads.json and workloads.svg
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/results"))]
    pub(crate) out: PathBuf,

    /// The flags shared with the other programs.
    #[command(flatten)]
    pub common: Common,
}

impl Options {
    pub(crate) fn selects(&self, row: &str) -> bool {
        self.rows.is_empty() || self.rows.iter().any(|part| row.contains(part))
    }
}
