use stridewise::section;

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    section![if b[..] > 0 { f[..] = 0; f[..] += 1 }];
}
