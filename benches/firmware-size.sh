#!/usr/bin/env bash
# Measures the bytes that one copy adds to firmware for a Cortex-M4, beside the same copy by hand.
# It needs the target thumbv7em-none-eabihf or else the standard library's source, and `size`.
set -euo pipefail
target=thumbv7em-none-eabihf
root=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR=$root/benches/target/firmware
work=$CARGO_TARGET_DIR/package
mkdir -p "$work/src"
cd "$work"

cat >Cargo.toml <<END
[package]
name = "firmware"
edition = "2024"

[dependencies]
stridewise = { path = "$root/runtime", default-features = false }

[profile.release]
opt-level = "s"
lto = true
codegen-units = 1

[workspace]
END

flags=(--quiet --release --target $target)
if [ ! -d "$(${RUSTC:-rustc} --print target-libdir --target $target)" ]; then
    export RUSTC_BOOTSTRAP=1
    flags+=(-Zbuild-std=core)
fi

# Prints the bytes of code and constants in a program that runs $1.
bytes() {
    cat >src/main.rs <<END
#![no_std]
#![no_main]
#![allow(unused)]
use stridewise::{Datatype, Pack, Unpack, section, try_section};

#[derive(Datatype)]
struct Header { kind: u8, flags: u8, length: u16, sequence: u32, time: u64 }

#[unsafe(no_mangle)]
extern "C" fn _start(frames: &[[i16; 2]; 256], n: usize, header: &mut Header, out: &mut [u8; 512]) {
    $1
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }
END
    cargo build "${flags[@]}" || exit
    size "$CARGO_TARGET_DIR/$target/release/firmware" | awk 'NR == 2 { print $1 + $2 }'
}

empty=$(bytes '')
row() {
    local ours by_hand
    ours=$(bytes "$2") by_hand=$(bytes "$3")
    printf '%-34s %6d %8d\n' "$1" $((ours - empty)) $((by_hand - empty))
}
printf '%-34s %6s %8s\n' Bytes ours 'by hand'
channel='.iter().zip(out.as_chunks_mut().0) { *to = frame[0].to_ne_bytes(); }'
row 'One channel' 'section![frames[..][0]].pack(out).unwrap();' "for (frame, to) in frames$channel"
row 'The same, with a run-time length' 'section![frames[:n][0]].pack(out).unwrap();' \
    "for (frame, to) in frames[..n]$channel"
row 'The same, by try_section!' 'try_section![frames[:n][0]].unwrap().pack(out).unwrap();' \
    "for (frame, to) in frames[..n]$channel"
row 'A big-endian header' 'header.pack_big_endian(out).unwrap();' '
    out[..2].copy_from_slice(&[header.kind, header.flags]);
    out[2..4].copy_from_slice(&header.length.to_be_bytes());
    out[4..8].copy_from_slice(&header.sequence.to_be_bytes());
    out[8..16].copy_from_slice(&header.time.to_be_bytes());'
