//! Whether parts that may have index lists share an element.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Entries;
use crate::Error;
use crate::describe::overlap::{Access, Distance, measure, meet};
use crate::nest::Positions;
use crate::notation::part::{Domain, Part};

impl<const RANK: usize> Entries<RANK> {
    /// The checked entries, counted from the start of their axis.
    fn indices(&self) -> impl Iterator<Item = usize> {
        let mut positions = Positions::new(self.shape, [self.list.strides]);
        let entry = |[offset]: [isize; 1]| {
            // SAFETY: only a `Lookup` gives out its entries, and only until the statement first writes.
            unsafe { self.list.entry(offset) }.wrapping_sub(self.over.lower) as usize
        };
        core::iter::from_fn(move || positions.next::<false>()).map(entry)
    }

    /// Whether neither list lies wholly below the other.
    fn interleaves<const OTHER: usize>(&self, other: &Entries<OTHER>) -> bool {
        self.indices().min() <= other.indices().max()
            && other.indices().min() <= self.indices().max()
    }

    fn shares_an_entry<const OTHER: usize>(&self, other: &Entries<OTHER>) -> bool {
        #[cfg(feature = "alloc")]
        {
            let mut sorted: Vec<_> = self.indices().collect();
            sorted.sort_unstable();
            other.indices().any(|entry| sorted.binary_search(&entry).is_ok())
        }
        #[cfg(not(feature = "alloc"))]
        self.indices().any(|entry| other.indices().any(|other| entry == other))
    }
}

impl<const N: usize, const RANK: usize> Part<N, RANK> {
    /// Checks that this part and `other`, with those `lists` and those numbers in a tuple, share no element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apart<const M: usize, const OTHER: usize>(
        &self,
        other: &Part<M, OTHER>,
        lists: (&[Entries<RANK>], &[Entries<OTHER>]),
        [first, second]: [usize; 2],
    ) -> Result<(), Error> {
        let (a, b) = ((&self.accesses[..], lists.0), (&other.accesses[..], lists.1));
        if meet(a.0, b.0) && entries_meet(a, b, Entries::shares_an_entry) {
            return Err(Error::PartsOverlap { first, second });
        }
        Ok(())
    }

    /// The distances from writing this part to reading `other`, with those `lists`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dependence<const M: usize>(
        &self,
        other: &Part<M, RANK>,
        lists: (&[Entries<RANK>], &[Entries<RANK>]),
        domain: &Domain<RANK>,
    ) -> [Distance; RANK] {
        let (written, read, mut distances) =
            (self.accesses, other.accesses, [Distance::default(); RANK]);
        // Comparing two lists exactly costs more than the temporary that it might save.
        let compare =
            if cfg!(feature = "alloc") { Entries::interleaves } else { Entries::shares_an_entry };
        if meet(&written, &read) && entries_meet((&written, lists.0), (&read, lists.1), compare) {
            measure(&{ domain.shape }, &{ written }, &{ read }, &mut distances);
        }
        distances
    }
}

/// Whether two parts may meet on each axis where either has a list, which counts for its entries alone.
#[inline(always)]
fn entries_meet<const A: usize, const B: usize>(
    a: (&[Access], &[Entries<A>]),
    b: (&[Access], &[Entries<B>]),
    compare: fn(&Entries<A>, &Entries<B>) -> bool,
) -> bool {
    (a.1.is_empty() && b.1.is_empty())
        || a.0.iter().zip(b.0).enumerate().all(|(number, (a_access, b_access))| {
            match (
                a.1.iter().find(|list| list.number == number),
                b.1.iter().find(|list| list.number == number),
            ) {
                (Some(a_list), Some(b_list)) => compare(a_list, b_list),
                (Some(list), None) => list.indices().any(|entry| b_access.pick.contains(entry)),
                (None, Some(list)) => list.indices().any(|entry| a_access.pick.contains(entry)),
                (None, None) => true,
            }
        })
}
