use stridewise::section;

fn main() {
    let (a, mut c) = ([[1.0; 3]; 2], [0.0; 2]);
    section![c[#row] = a[#rwo][0]];
    section![c[#row] = 0.0 for #rwo in 0:2];
}
