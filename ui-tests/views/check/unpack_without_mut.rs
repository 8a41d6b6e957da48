use stridewise::{Unpack, section};

fn main() {
    let a = [0u8; 4];
    let _ = section![a[::2]].unpack(&[1, 2]);
}
