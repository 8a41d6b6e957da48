use stridewise::section;

fn main() {
    let (mut a, b) = ([[0; 2]; 2], [[1; 2]; 2]);
    section![a[...] = b[..][..]];
    section![a[..][...] = b[...][..]];
    section![#argmax(a[...])];
    section![a[b[...] > 0] = 0];
}
