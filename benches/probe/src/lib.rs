//! What the probe's benchmarks share: a simulated world's tick durations, and the output.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::{Map, Value};

/// The size of the reference world.
pub const MAPS: usize = 1300;
const FACTORS: usize = 8192;

/// Log-normal tick durations. Maps' medians spread round 40 µs, from about 1 µs to 1 ms. Each
/// map's ticks spread round its median, and one in a hundred takes up to 20 times as long.
pub struct Durations {
    medians_ns: Vec<u32>,
    /// In 1024ths. A short table, so that reading it costs every contender next to nothing.
    factors: Box<[u16; FACTORS]>,
}

impl Default for Durations {
    fn default() -> Self {
        let mut rng = StdRng::seed_from_u64(1);
        let normal =
            |rng: &mut StdRng, sigma: f64| (rng.sample::<f64, _>(StandardNormal) * sigma).exp();
        let medians_ns = (0..MAPS).map(|_| (40_000.0 * normal(&mut rng, 1.1)) as u32).collect();
        let factors = Box::new(std::array::from_fn(|_| {
            let spike = if rng.random_bool(0.01) { rng.random_range(2.0..20.0) } else { 1.0 };
            (1024.0 * normal(&mut rng, 0.3) * spike) as u16
        }));
        Self { medians_ns, factors }
    }
}

impl Durations {
    /// How long a map's tick takes in a round.
    #[inline]
    pub fn nanos(&self, round: usize, map: usize) -> u64 {
        let factor = self.factors[(round * (MAPS + 1) + map) % FACTORS];
        (u64::from(self.medians_ns[map]) * u64::from(factor)) >> 10
    }
}

/// The name of one of the world's maps.
pub fn map_name(map: usize) -> String {
    format!("field_{map:04}")
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// Prints each figure beside its target, and fails if any is missed.
pub fn judge(figures: impl IntoIterator<Item = (String, f64, Target)>) -> ExitCode {
    let mut code = ExitCode::SUCCESS;
    for (what, figure, target) in figures {
        let (is_met, target) = match target {
            Target::AtMost(most) => (figure <= most, format!("at most {most}")),
            Target::AtLeast(least) => (figure >= least, format!("at least {least}")),
        };
        println!(
            "{what:<48}{figure:>9.2}   {target:<14} {}",
            if is_met { "met" } else { "MISSED" }
        );
        if !is_met {
            code = ExitCode::FAILURE;
        }
    }
    code
}

/// Prints the figures, and writes them as JSON to the file that the first argument names.
pub fn publish(figures: &[(impl AsRef<str>, f64)]) -> anyhow::Result<()> {
    let mut object = Map::new();
    for (name, figure) in figures {
        let name = name.as_ref();
        println!("{name:<48}{figure:>9.2}");
        object.insert(name.into(), ((figure * 1000.0).round() / 1000.0).into());
    }
    println!();
    if let Some(path) = std::env::args_os().nth(1) {
        Path::new(&path).parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, format!("{:#}\n", Value::Object(object)))?;
    }
    Ok(())
}
