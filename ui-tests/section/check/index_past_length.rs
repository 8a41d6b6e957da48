use stridewise::section;

fn main() {
    let grid = [[0.0; 8]; 6];
    section![grid[..][8]];
}
