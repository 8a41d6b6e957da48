use stridewise::section;

fn main() {
    let (a, mask) = ([1, 2], [true, false]);
    let _ = section![a[mask[..]] + 1].clone();
}
