use stridewise::section;

fn main() {
    let (mut x, mut y) = ([0; 4], [0; 4]);
    section![(x[:], y[:]) += (1, 2)];
}
