use stridewise::section;

fn main() {
    let mut a = [0; 2];
    section![a[:]++];
    section![++a[1:]];
}
