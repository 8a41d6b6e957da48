use stridewise::section;

fn main() {
    let (mut a, b) = ([[0; 4]; 1], [1; 4]);
    section![a[...] = b[...] + 1];
}
