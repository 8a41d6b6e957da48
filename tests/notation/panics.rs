//! A panic half way through a statement.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use stridewise::section;

/// Runs `statement` with a function that panics on its first call, then on its second, and so on.
/// Every element holds one count of an `Rc`, which shows a leak or a second drop.
fn survives(statement: impl Fn(&mut [Rc<()>], &dyn Fn(&Rc<()>) -> Rc<()>)) {
    for (allowed, len) in (0..4).flat_map(|allowed| [(allowed, 6), (allowed * 30, 200)]) {
        let (token, calls) = (Rc::new(()), Cell::new(0));
        let mut a = vec![token.clone(); len];
        let fragile = |element: &Rc<()>| {
            if calls.replace(calls.get() + 1) == allowed {
                resume_unwind(Box::new(()));
            }
            element.clone()
        };
        assert!(catch_unwind(AssertUnwindSafe(|| statement(&mut a, &fragile))).is_err());
        assert_eq!(Rc::strong_count(&token), 1 + a.len());
        assert!(a.iter().all(|element| Rc::ptr_eq(element, &token)));
    }
}

#[test]
fn a_direct_assignment_leaves_every_element_valid() {
    survives(|a, f| section![a[..] = f(&a[..])]);
    survives(|a, f| section![a[1:] = f(&a[:^1])]);
    survives(|a, f| section![a[..] = if Rc::strong_count(&f(&a[..])) > 0 { a[0] } else { a[1] }]);
}

#[test]
fn a_temporary_is_dropped_once() {
    survives(|a, f| section![a[..] = f(&a[::-1])]);
    survives(|a, f| {
        section![a[(0..a.len()).map(|i| i / 2).collect::<Vec<_>>()[..] + 0] = f(&a[..])]
    });
    survives(|a, f| section![(a[::2], a[1::2]) = (f(&a[1::2]), f(&a[::2]))]);
}

#[test]
fn a_panic_while_storing_drops_the_values_still_waiting() {
    struct Total(Vec<Rc<()>>);
    impl std::ops::AddAssign<Rc<()>> for Total {
        fn add_assign(&mut self, more: Rc<()>) {
            if self.0.len() > 1 {
                resume_unwind(Box::new(()));
            }
            self.0.push(more);
        }
    }
    let token = Rc::new(());
    let mut totals = [1, 2, 1, 1].map(|len| Total(vec![token.clone(); len]));
    let statement = || section![totals[..] += (totals[::-1]).0[0].clone()];
    assert!(catch_unwind(AssertUnwindSafe(statement)).is_err());
    assert_eq!(totals.each_ref().map(|total| total.0.len()), [2, 2, 1, 1]);
    assert_eq!(Rc::strong_count(&token), 7);
}

#[test]
fn a_panic_in_a_window_leaves_each_element_old_or_new() {
    let mut a: Vec<i64> = (0..10_000).collect();
    let fragile = |x: i64| if x == 5_000 { resume_unwind(Box::new(())) } else { -x };
    assert!(catch_unwind(AssertUnwindSafe(|| section![a[..] = fragile(a[::-1])])).is_err());
    assert!((0..).zip(&a).all(|(i, &x)| x == i || x == i - 9_999));
}
