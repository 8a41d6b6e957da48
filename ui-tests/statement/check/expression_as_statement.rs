use stridewise::section;

fn main() {
    let a = [1, 2];
    section![std::hint::black_box(a[:])];
}
