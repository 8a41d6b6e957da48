use stridewise::section;

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    let mut last = 0;
    section![f[..] = if b[..] > 0 { last = b[..]; last } else { last }];
    section![#sum(std::mem::replace(&mut last, b[..]))];
}
