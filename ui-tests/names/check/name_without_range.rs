use stridewise::section;

fn main() {
    let (a, mut c) = ([[1.0; 3]; 2], [0.0; 2]);
    section![c[#i] = #sum(a[#i][#k + 1])];
    section![c[#i + 1] = 0.0 for #i in 1:^1];
}
