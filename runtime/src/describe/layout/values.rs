//! Which bit patterns a scalar may hold.

/// The valid values of a scalar. Tags are zero-extended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Values {
    Any,
    Char,
    NonZero,
    /// Tags that count up by one, which need no search.
    Consecutive(&'static [u128]),
    Listed(&'static [u128]),
}

impl Values {
    /// Just `tags`, of an integer of `width` bytes.
    pub(super) const fn one_of(tags: &'static [u128], width: usize) -> Self {
        let mut counted = 0;
        while counted < tags.len() && distance(tags[0], tags[counted], width) == counted as u128 {
            counted += 1;
        }
        if counted as u128 > distance(1, 0, width) {
            Self::Any
        } else if counted > 0 && counted == tags.len() {
            Self::Consecutive(tags)
        } else {
            Self::Listed(tags)
        }
    }

    #[inline(always)]
    pub(super) fn contain(self, scalar: &[u8]) -> bool {
        let bits = bits(scalar);
        match self {
            Self::Any => true,
            Self::Char => char::from_u32(bits as u32).is_some(),
            Self::NonZero => bits != 0,
            Self::Consecutive(tags) => distance(tags[0], bits, scalar.len()) < tags.len() as u128,
            Self::Listed(tags) => tags.contains(&bits),
        }
    }
}

/// The bytes of a scalar as a number, in native order, zero-extended.
#[inline(always)]
pub(crate) const fn bits(scalar: &[u8]) -> u128 {
    match *scalar {
        [a] => a as u128,
        [a, b] => u16::from_ne_bytes([a, b]) as u128,
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]) as u128,
        [a, b, c, d, e, f, g, h] => u64::from_ne_bytes([a, b, c, d, e, f, g, h]) as u128,
        _ => u128::from_ne_bytes(*scalar.first_chunk().expect("the one width left is 16")),
    }
}

/// The steps up from `from` to `to`, wrapping at `width` bytes so that -1 is next to 0.
#[inline(always)]
pub(super) const fn distance(from: u128, to: u128, width: usize) -> u128 {
    to.wrapping_sub(from) & (u128::MAX >> (128 - 8 * width))
}
