use stridewise::section;

fn main() {
    let (mut v, i) = (vec![0; 8], 1);
    section![v[i:+3] += v[4:8]];
}
