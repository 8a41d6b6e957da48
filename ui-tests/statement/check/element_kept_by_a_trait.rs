use stridewise::section;

trait Keeps: Sized {
    fn stridewise_passing(self) -> stridewise::__private::Lasting {
        stridewise::__private::Lasting
    }
}

impl<T> Keeps for T {}

fn main() {
    let mut a = [vec![7]];
    let kept = std::cell::Cell::new(&[][..]);
    let keep = |old| {
        kept.set(old);
        Vec::new()
    };
    section![a[..] = keep(a[..].as_slice())];
}
