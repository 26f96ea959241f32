//! Cargo cannot see which folders `include_dir!` reads.

fn main() {
    println!("cargo::rerun-if-changed=hooks");
    println!("cargo::rerun-if-changed=../eathena/src");
}
