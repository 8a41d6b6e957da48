use stridewise::section;

fn main() {
    let (e, mut p) = ([[1.0; 3]; 2], [[0.0; 3]; 2]);
    section![p[#r][#c] = #sum(e[#r][..]) * #sum(e[..][#c])];
}
