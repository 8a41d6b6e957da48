use stridewise::section;

fn main() {
    let (a, mut c) = ([[1.0; 3]; 2], [0.0; 2]);
    section![c[#i] = a[0][#i]];
}
