use stridewise::section;

fn main() {
    let (mut b, a, list) = ([0; 3], vec![0; 8], [1, 2]);
    section![b[..] = a[list[..]]];
}
