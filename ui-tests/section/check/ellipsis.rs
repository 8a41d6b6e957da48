use stridewise::section;

fn main() {
    let a = [[[0; 2]; 2]; 2];
    section![a[0...1]];
    section![a[...][0][...]];
    section![<[[u8; 2]; 2]>[...]];
    section![a[...][[0, 1][..]]];
}
