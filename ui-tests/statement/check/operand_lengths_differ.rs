use stridewise::section;

fn main() {
    let (mut v, a) = (vec![0; 4], [0; 8]);
    section![v[..] = a[:4] + a[3:]];
}
