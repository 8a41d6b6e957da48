use stridewise::section;

fn main() {
    let a = [[[0; 4]; 3]; 2];
    section![a[...][4]];
}
