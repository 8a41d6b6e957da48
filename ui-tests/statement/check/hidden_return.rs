use stridewise::section;

macro_rules! leave {
    ($value:expr) => {
        return $value
    };
}

fn main() {
    let (b, mut f) = ([1, 2, 3, 4], [0; 4]);
    section![f[..] = if b[..] > 0 { leave!(((std::ptr::null_mut::<i32>(), b[..]),)) } else { 0 }];
}
