use stridewise::{Layout, chain, section};

fn main() {
    let (a, list) = ([0u8; 4], [1, 3]);
    let _ = section![a[::2]].unpack(&[1, 2]);
    let _ = section![a[list[..]]].unpacker();
    let _ = chain(&a, &list).unpack(&[]);
    let _ = Layout::U8.commit().over(&a, 0, 1).unwrap().unpack(&[1]);
}
