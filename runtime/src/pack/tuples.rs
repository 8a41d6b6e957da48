//! Tuples of sections and gathers, which pack one after another.

use super::data::{Data, Handle, data};
use super::datatype::Datatype;
use super::traits::{Pack, Unpack, impl_pack, impl_unpack};
use crate::view::{Gather, Scatter, Section, SectionMut};

/// A section or a gather. It points at its elements, so a shared borrow of it gives a handle that can
/// write if it can.
#[diagnostic::on_unimplemented(
    message = "a tuple that starts with a section packs only sections and gathers, not `{Self}`",
    note = "`chain` and `chain_mut` join anything that packs"
)]
pub trait View: Pack {}

/// A tuple of datatypes is one itself, so each impl names the kind of its first view.
macro_rules! tuples {
    ($View:ident $(<$L:ident>)? $($unpacks:ident)?) => {
        impl<'a, T: Datatype, const RANK: usize $(, $L: 'a)?> View for $View<'a, T, RANK $(, $L)?> {}
        tuples!(@ ['a, T: Datatype, const RANK: usize $(, $L: 'a)?] $View<'a, T, RANK $(, $L)?>, [$($unpacks)?] [] B 1 C 2 D 3 E 4 F 5 G 6 H 7);
    };
    (@unpack [] $($rest:tt)*) => {};
    (@unpack [unpacks] $generics:tt $Tuple:ty) => {
        // SAFETY: each view borrows its elements exclusively, so no two share one.
        impl_unpack!($generics $Tuple, Handle::of_value);
    };
    (@ $generics:tt $First:ty, $unpacks:tt $rest:tt) => {};
    (@ [$($generics:tt)*] $First:ty, $unpacks:tt [$($Rest:ident $rest:tt)*] $Next:ident $next:tt $($more:tt)*) => {
        // SAFETY: the data is that of each view in turn.
        impl_pack!(view [$($generics)*, $($Rest: View + 'a,)* $Next: View + 'a] ($First, $($Rest,)* $Next), |views| {
            let all = data(&views.0);
            $(let all = (all, data(&views.$rest));)*
            (all, data(&views.$next))
        });
        tuples!(@unpack $unpacks [$($generics)*, $($Rest: View + Unpack + 'a,)* $Next: View + Unpack + 'a] ($First, $($Rest,)* $Next));
        tuples!(@ [$($generics)*] $First, $unpacks [$($Rest $rest)* $Next $next] $($more)*);
    };
}

tuples!(Section);
tuples!(SectionMut unpacks);
tuples!(Gather<L>);
tuples!(Scatter<L> unpacks);
