//! Compiles the Fortran rival of the statements, if its feature is on.

use std::env;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "src/bin/statements/rival.f90";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    if env::var_os("CARGO_FEATURE_GFORTRAN").is_none() {
        return;
    }
    let folder = env::var("OUT_DIR").expect("cargo sets it");
    let status = Command::new("gfortran")
        .args([
            "-O3",
            "-march=native",
            "-shared",
            "-fPIC",
            "-fno-semantic-interposition",
            "-J",
            &folder,
            SOURCE,
            "-o",
        ])
        .arg(Path::new(&folder).join("rival.so"))
        .status();
    match status {
        Ok(status) if status.success() => {}
        Ok(_) => println!("cargo::error=gfortran could not compile {SOURCE}"),
        Err(error) => println!("cargo::error=cannot run gfortran: {error}"),
    }
}
