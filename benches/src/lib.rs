//! What the benchmark programs share: the timing harness, the common flags and the naive model.
//!
//! A program parses [`Common`], calls [`start`], enters its contenders in a [`Race`], checks them
//! and times them. `src/bin/threads.rs` is a short one to copy.

pub use field::{Common, Pattern, Size, Strided, enter_loops, names};
pub use harness::*;
use stridewise::{Pack, Unpack};

/// Applies the flags that concern stridewise, and prints what the figures are measured on.
pub fn start(common: &Common) {
    stridewise::__private::use_portable_kernels(common.portable);
    println!("{}{}", Machine::detect(), if common.portable { "; portable kernels" } else { "" });
}

/// Times packing `view`, which was built beforehand and is hidden from the optimiser.
pub fn time_pack(watch: &mut Stopwatch, view: &mut (impl Pack + ?Sized), packed: &mut [u8]) {
    watch.call(view, packed, |view, packed| _ = view.pack(packed).unwrap());
}

/// Times unpacking into `view`, which was built beforehand and is hidden from the optimiser.
pub fn time_unpack(watch: &mut Stopwatch, view: &mut (impl Unpack + ?Sized), packed: &mut [u8]) {
    watch.call(view, packed, |view, packed| view.unpack(packed).unwrap());
}
