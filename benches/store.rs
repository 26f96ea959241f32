//! Writes the simulated reference world's spool for `store.py`.
//!
//! Usage: `simulate-spool FOLDER DAYS SCALE`, where `SCALE` multiplies the maps and the players.
//! After each day it prints a line, and waits for one, so that the spool can be collected and
//! emptied as it grows.

use std::error::Error;
use std::io::stdin;
use std::path::Path;

use maplens_sample::Simulation;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, days, scale] = &arguments[..] else {
        return Err("usage: simulate-spool FOLDER DAYS SCALE".into());
    };
    let reference = Simulation::reference();
    let scale = scale.parse::<u32>()?;
    let simulation = Simulation {
        days: days.parse()?,
        maps: reference.maps * scale as usize,
        peak_players: reference.peak_players * scale,
        ..reference
    };
    simulation.run(Path::new(folder), |day| -> Result<(), Box<dyn Error>> {
        println!("{day}");
        stdin().read_line(&mut String::new())?;
        Ok(())
    })?;
    Ok(())
}
