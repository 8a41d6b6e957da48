use stridewise::section;

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    section![f[..] = if b[..] > 0 { return } else { 0 }];
    loop {
        section![f[..] = if b[..] > 0 { break } else { 0 }];
        section![f[..] = if b[..] > 0 { continue } else { 0 }];
    }
}
