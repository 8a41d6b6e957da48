use stridewise::section;

fn main() {
    let (mut a, b) = ([0; 2], [1; 2]);
    section![a[i] = b[i] for i in 0..2];
}
