#!/usr/bin/env bash
# Measures what depending on stridewise costs a user's build, with two jobs.
set -euo pipefail
export LC_ALL=C CARGO_INCREMENTAL=0
unset CARGO_TARGET_DIR RUSTC_WRAPPER

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/src"
cd "$work"

cat >Cargo.toml <<EOF
[package]
name = "dependent"
edition = "2024"

[dependencies]
stridewise = { path = "$root/runtime" }

[profile.release]
strip = true

[workspace]
EOF

# Writes a program with $1 functions. Each packs a section of its own if $2 is "section",
# and otherwise copies part of a row, so that the difference is the sections' alone.
program() {
    local i rows columns
    {
        echo '#![allow(unused_imports)]'
        echo 'use std::hint::black_box;'
        echo 'use stridewise::{Pack, section};'
        for ((i = 0; i < $1; i++)); do
            rows=$((i % 25)) columns=$((i / 25))
            echo "fn copy$i(grid: &[[u8; 256]; 64], out: &mut [u8]) {"
            if [[ $2 == section ]]; then
                echo "    section![grid[$rows:^1][$columns:^1:2]].pack(out).unwrap();"
            else
                echo "    out[..32].copy_from_slice(&grid[$rows][$columns..][..32]);"
            fi
            echo '}'
        done
        echo 'fn main() {'
        echo '    let (grid, mut out) = (black_box([[1; 256]; 64]), vec![0; 64 * 256]);'
        for ((i = 0; i < $1; i++)); do
            echo "    copy$i(&grid, black_box(&mut out));"
        done
        echo '}'
    } >src/main.rs
}

# Writes a program with 100 statements of five kinds.
statements() {
    local i k
    {
        echo '#![allow(unused)]'
        echo 'use std::hint::black_box;'
        echo 'use stridewise::{Section, SectionMut, section};'
        for ((i = 0; i < 100; i++)); do
            k=$((i / 5 + 1))
            echo "fn step$i(a: &mut SectionMut<f64, 2>, b: Section<f64, 2>, x: &mut [f64], y: &[f64], n: usize) {"
            case $((i % 5)) in
            0) echo "section![a[1:^1][1:^1] = $k.0 * (b[:^2][1:^1] + b[2:][1:^1] + b[1:^1][:^2] + b[1:^1][2:])];" ;;
            1) echo "section![a[..][$k:] += b[..][$k:] * b[::-1][:^$k]];" ;;
            2) echo "section![x[:n] = if y[:n] > $k.0 { y[:n].sqrt() } else { y[1:+n] }];" ;;
            3) echo "section![x[::2] -= $k.0 * y[1::2]];" ;;
            4) echo "section![x[1:] = x[:^1] * $k.0 + y[1:]];" ;;
            esac
            echo '}'
        done
        echo 'fn main() {'
        echo '    let (mut p, q, mut x, y) = ([0.0; 900], [1.0; 900], [0.0; 64], [1.0; 64]);'
        echo '    let (mut a, b) = (SectionMut::new(&mut p, [30, 30]).unwrap(), Section::new(&q, [30, 30]).unwrap());'
        for ((i = 0; i < 100; i++)); do
            echo "    step$i(black_box(&mut a), black_box(b), black_box(&mut x), black_box(&y), black_box(9));"
        done
        echo '}'
    } >src/main.rs
}

# Prints the seconds that `cargo $1 "${@:2}"` takes. Cargo's own messages go to the terminal.
timed() {
    local TIMEFORMAT=%R
    { time cargo "$1" --quiet --offline --jobs 2 "${@:2}" 2>&3; } 3>&2 2>&1
}

# Prints the best of three runs of `cargo $1` on what "${@:2}" writes, with the dependencies already built.
best_seconds() {
    for _ in 1 2 3; do
        "${@:2}"
        timed "$1" || exit
    done | sort -n | sed -n 1p
}

release_bytes() {
    program "$@"
    timed build --release >/dev/null || exit
    wc -c <target/release/dependent
}

program 1 section
cargo fetch --quiet
clean=$(timed build --release)
printf 'Clean release build of a dependent:  %.1f s\n' "$clean"

for command in check build; do
    with=$(best_seconds $command program 500 section)
    without=$(best_seconds $command program 500 slice)
    added=$(awk "BEGIN { print $with - $without }")
    printf '500 sections add to cargo %s:     %.1f s (%.1f against %.1f)\n' $command "$added" "$with" "$without"
done

debug=$(best_seconds build statements)
release=$(timed build --release)
printf '100 statements build in:             %.1f s, and in release %.1f s\n' "$debug" "$release"

with=$(release_bytes 1 section)
without=$(release_bytes 1 slice)
printf 'One section adds to a stripped file: %d KiB (%d bytes)\n' $(((with - without) / 1024)) $((with - without))
