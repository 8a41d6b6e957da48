use stridewise::section;

fn main() {
    let (m, x, mut y) = ([[1; 3]; 2], [1; 3], [0; 2]);
    section![y[:] = #sum(m[#r][:])];
    section![y[:] += #sum(m[#i][#k] * x[#k])];
}
