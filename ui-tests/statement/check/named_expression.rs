use stridewise::section;

fn main() {
    let (x, mut y) = ([1.0; 4], [0.0; 4]);
    let doubled = section![x[..] * 2.0];
    section![y[..] = doubled[..]];
}
