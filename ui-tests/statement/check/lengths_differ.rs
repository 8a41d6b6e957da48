use stridewise::section;

fn main() {
    let (mut out, grid) = ([[0.0; 8]; 4], [[0.0; 8]; 6]);
    section![out[..][..] = grid[0:6:2][..]];
}
