use stridewise::section;

fn main() {
    let (a, g) = ([0; 8], [[0; 4]; 3]);
    section![g[1:-1, -1]];
    section![a[1..-1;2]];
    section![a[None, :]];
    section![a[7:-1:-1]];
}
