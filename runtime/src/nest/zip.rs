//! Walking two nests of different shapes side by side.

use super::axis::Axis;

/// Cuts the axes of two nests with the same number of positions, which is not 0, until they step
/// together. Calls `found` with each common axis, and says whether there were enough.
pub(crate) fn zip(
    sides: [impl Iterator<Item = Axis<isize>>; 2],
    mut found: impl FnMut(Axis<[isize; 2]>),
) -> bool {
    let mut rest = sides.map(|side| side.filter(|axis| axis.len > 1));
    let mut current = rest.each_mut().map(Iterator::next);
    while let [Some(a), Some(b)] = current {
        let len = a.len.min(b.len);
        if !a.len.max(b.len).is_multiple_of(len) {
            return false;
        }
        found(Axis { len, strides: [a.strides, b.strides] });
        for (side, axis) in [a, b].into_iter().enumerate() {
            let outer = Axis { len: axis.len / len, strides: axis.after(0, len) };
            current[side] = if outer.len > 1 { Some(outer) } else { rest[side].next() };
        }
    }
    true
}
