use stridewise::section;

fn main() {
    let (a, mut c) = ([[1.0; 3]; 2], [0.0; 2]);
    section![#sum(a[..][..], 1)];
    section![#sum(c)];
    section![c[#i] = #sum(a[#i][0])];
}
