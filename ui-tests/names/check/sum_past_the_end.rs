use stridewise::section;

fn main() {
    let (a, mut c) = ([[1.0; 3]; 2], [0.0; 2]);
    section![c[#i] = a[#i + 1][0]];
    section![c[#i] = a[#i][0] for #i in 0:3];
    section![c[#i] = a[#i][0] for #i in ^3:];
}
