use stridewise::section;

fn keep<'a>(kept: &std::cell::Cell<&'a i32>, x: &'a i32) -> i32 {
    kept.set(x);
    *x
}

fn main() {
    let (mut a, kept) = ([0; 8], std::cell::Cell::new(&0));
    section![a[..] = keep(&kept, &a[::-1])];
}
