//! The rules that a constructor's arguments must meet, overflow aside.

use super::tree::{Distribution, Kind};
use crate::describe::Error;

/// Returns the error that says: `argument[entry]` is `value`, but `rule` `limit`.
macro_rules! refuse {
    ($kind:ident, $argument:expr, $entry:expr, $value:expr, $rule:expr, $limit:expr) => {{
        let (call, value, limit) = ($kind.name(), $value as i128, $limit as i128);
        let (argument, entry, rule) = ($argument, $entry, $rule);
        return Err(Error::BadArgument { call, argument, entry, value, rule, limit });
    }};
}

/// Refuses any of the lists that is not as long as the first.
macro_rules! same_lengths {
    ($kind:ident, $first:ident, $($list:ident),*) => {{$(
        if $list.len() != $first.len() {
            let argument = concat!(stringify!($list), ".len()");
            let rule = concat!(stringify!($first), ".len() is");
            refuse!($kind, argument, None, $list.len(), rule, $first.len());
        }
    )*}};
}

pub(super) const fn check(kind: &Kind) -> Result<(), Error> {
    let mut axis = 0;
    match *kind {
        Kind::Indexed { blocklens, displs, .. } | Kind::Hindexed { blocklens, displs, .. } => {
            same_lengths!(kind, blocklens, displs);
        }
        Kind::Struct { blocklens, displs, types } => same_lengths!(kind, blocklens, displs, types),
        Kind::Subarray { sizes, subsizes, starts, .. } => {
            same_lengths!(kind, sizes, subsizes, starts);
            while axis < sizes.len() {
                let Some(room) = sizes[axis].checked_sub(subsizes[axis]) else {
                    let rule = "that axis of the array has length";
                    refuse!(kind, "subsizes", Some(axis), subsizes[axis], rule, sizes[axis]);
                };
                if starts[axis] > room {
                    let rule = "the subarray ends past the array unless it starts at or before";
                    refuse!(kind, "starts", Some(axis), starts[axis], rule, room);
                }
                axis += 1;
            }
        }
        Kind::Darray { size, rank, gsizes, distribs, dargs, psizes, .. } => {
            same_lengths!(kind, gsizes, distribs, dargs, psizes);
            attempt!(check_processes(kind, size, rank, psizes));
            while axis < gsizes.len() {
                let covering = gsizes[axis].div_ceil(psizes[axis]);
                match (distribs[axis], dargs[axis]) {
                    (Distribution::Block, Some(darg)) if darg < covering => {
                        let rule = "one block per process covers the axis only if it is at least";
                        refuse!(kind, "dargs", Some(axis), darg, rule, covering);
                    }
                    (Distribution::Block | Distribution::Cyclic, Some(0)) => {
                        let rule = "it must be `None`, for the default, or at least";
                        refuse!(kind, "dargs", Some(axis), 0, rule, 1);
                    }
                    _ => axis += 1,
                }
            }
        }
        _ => {}
    }
    Ok(())
}

const fn check_processes(
    kind: &Kind,
    size: usize,
    rank: usize,
    psizes: &[usize],
) -> Result<(), Error> {
    let (mut product, mut axis) = (1_usize, 0);
    while axis < psizes.len() {
        if psizes[axis] == 0 {
            refuse!(kind, "psizes", Some(axis), 0, "it must be at least", 1);
        }
        let Some(next) = product.checked_mul(psizes[axis]) else {
            let (count, each) = (psizes[axis] as i128, product as i128);
            return Err(Error::Overflow { what: "process grid", count, each });
        };
        (product, axis) = (next, axis + 1);
    }
    if size != product {
        refuse!(kind, "size", None, size, "the product of psizes is", product);
    } else if rank >= size {
        refuse!(kind, "rank", None, rank, "it must be below the size,", size);
    }
    Ok(())
}
