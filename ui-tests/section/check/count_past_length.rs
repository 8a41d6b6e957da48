use stridewise::section;

fn main() {
    let a = [0; 8];
    section![a[0:+8:2]];
}
