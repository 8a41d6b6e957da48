use stridewise::section;

fn main() {
    let pixels = vec![[0u8; 3]; 4];
    section![pixels[..][1:=3]];
}
