use stridewise::section;

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    section![f[..] = { b[..].len() }];
    section![f[..] = b[..] + Some(1).map_or(0, |_| usize::from(b[..] == [1]))];
    section![f[..] = b[..] + const { [1, 2][..].len() }];
    section![f[..] = b[..] + size_of_val(&async { b[..].len() })];
    section![f[..] = b[..] + { format!("{:?}", &b[..]).len() }];
}
