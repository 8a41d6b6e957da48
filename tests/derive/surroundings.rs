//! The derive describes the real type, whatever the names around it mean.

use stridewise::{Datatype, Pack};

use crate::{bytes, round_trip};

#[test]
fn fields_that_are_configured_out_leave_no_trace() {
    #[derive(Datatype, Debug, PartialEq)]
    struct Sparse(#[cfg(any())] String, u16, #[cfg_attr(test, datatype(skip))] u8, u32);
    round_trip(Sparse(1, 9, 2), || Sparse(0, 9, 0), &bytes![1_u16, 2_u32]);
}

#[test]
#[allow(non_camel_case_types, dead_code)]
fn shadowed_names_mean_what_the_compiler_says() {
    mod core {}
    mod stridewise {}
    struct Layout;
    struct bool;
    type u8 = u32;
    #[derive(Datatype, Debug, PartialEq)]
    #[repr(u8)]
    enum Narrow {
        Zero,
        One,
    }
    #[derive(Datatype, Debug, PartialEq)]
    struct Wide {
        r#type: u8,
        __this: Narrow,
    }
    let zero = || Wide { r#type: 0, __this: Narrow::Zero };
    round_trip(Wide { r#type: 7, __this: Narrow::One }, zero, &bytes![7_u32, 1_i8]);
}

#[test]
#[allow(dead_code)]
fn inherent_items_do_not_stand_in_for_the_traits() {
    #[derive(Datatype, Debug, PartialEq)]
    struct Inner(u8, u32);
    impl Inner {
        const LAYOUT: &'static stridewise::Layout<'static> = &stridewise::Layout::U128;
        const __DERIVE: () = ();
    }
    #[derive(Datatype, Debug, PartialEq)]
    struct Outer(Inner);
    round_trip(Outer(Inner(1, 2)), || Outer(Inner(0, 0)), &bytes![1_u8, 2_u32]);
}

#[test]
fn a_type_may_come_from_a_macro() {
    macro_rules! pair {
        ($element:ty) => {
            [$element; 2]
        };
    }
    #[derive(Datatype)]
    struct Pairs<T>(pair!(T), pair!(u8));
    assert_eq!(Pairs([1_u16, 2], [3, 4]).pack_to_vec(), bytes![1_u16, 2_u16, 3_u8, 4_u8]);
}

#[test]
fn an_expression_from_macro_rules_keeps_its_grouping() {
    #[derive(Datatype)]
    struct Row<T, const N: usize>([T; N]);
    macro_rules! array {
        ($element:ty, $len:expr) => {
            [$element; $len]
        };
    }
    macro_rules! size_with {
        ($n:expr) => {{
            #[derive(Datatype)]
            struct Wide<T>
            where
                [T; 12 / $n]: Sized,
            {
                plain: [T; $n],
                doubled: [T; $n * 2],
                block: Row<T, { $n * 2 }>,
                inner: array!(T, 10 - $n),
            }
            Wide::<u8>::LAYOUT.size()
        }};
    }
    const ONE: usize = 1;
    const TWO: usize = 2;
    let sizes = [size_with!(1 + 2), size_with!(ONE + TWO), size_with!(3), size_with!(7 >> 1)];
    assert_eq!(sizes, [3 + 6 + 6 + 7; 4]);
    assert_eq!(size_with!(3_u8 as usize), 22);
}

/// A crate path that offers the real trait, and nothing behind it.
mod facade {
    pub use stridewise::{Datatype, Layout};
    pub mod __private {}
}

#[test]
fn the_crate_path_supplies_the_trait_and_no_helpers() {
    #[derive(Datatype, Debug, PartialEq)]
    #[datatype(crate = "facade")]
    struct Renamed(u8, u16);
    round_trip(Renamed(1, 2), || Renamed(0, 0), &bytes![1_u8, 2_u16]);
}
