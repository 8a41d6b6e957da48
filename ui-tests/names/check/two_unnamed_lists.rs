use stridewise::section;

fn main() {
    let (w, mut t) = ([0, 1, 2, 0, 1, 1], [[0; 3]; 3]);
    section![t[w[:^1]][w[1:]] += 1];
}
