//! Moves one encoded value by its own code.

use core::mem::MaybeUninit;

use super::plane::Direction;
use crate::describe::layout::encoding::MAX_ENCODED;
use crate::plan::Piece;

/// Moves the rest of `piece` of the record at `record`, but at most `most` bytes, and returns how many.
///
/// # Safety
/// As for [`move_range`](super::move_range), for those bytes.
#[inline(never)]
pub(super) unsafe fn move_piece(
    direction: Direction,
    piece: Piece<'_>,
    record: *mut u8,
    packed: *mut u8,
    most: usize,
) -> usize {
    let (encoding, size) =
        (piece.layout.encoding().expect("the piece is encoded"), piece.layout.size());
    let (value, len) = (record.wrapping_offset(piece.offset), most.min(size - piece.skip));
    // SAFETY: the layout is that of the value, and no encoded value is too large for the stage.
    unsafe {
        match direction {
            Direction::Pack if len == size => (encoding.pack)(value, packed),
            Direction::Pack => {
                let mut stage = MaybeUninit::<[u8; MAX_ENCODED]>::uninit();
                (encoding.pack)(value, stage.as_mut_ptr().cast());
                packed.copy_from_nonoverlapping(stage.as_ptr().cast::<u8>().add(piece.skip), len);
            }
            Direction::Unpack => {
                assert_eq!(len, size, "an encoded value is stored only whole");
                (encoding.unpack)(value, packed);
            }
        }
    }
    len
}
