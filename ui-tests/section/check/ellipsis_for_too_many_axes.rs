use stridewise::section;

fn main() {
    let a = [[[[[[[[[0; 1]; 1]; 1]; 1]; 1]; 1]; 1]; 1]; 1];
    section![a[...]];
}
