use stridewise::section;

#[allow(unused_macros)]
macro_rules! kv {
    ($key:literal => $value:expr) => {
        format!("{}: {:?}", $key, &$value).len()
    };
}

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    section![f[..] = kv!("k" => b[..])];
}
