use stridewise::section;

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    let mut it = [7, 8].into_iter();
    section![f[..] = if b[..] > 0 { it.next().unwrap() } else { -1 }];
    section![if b[..] > 0 { it.next().unwrap() } else { -1 }].for_each(drop);
}
