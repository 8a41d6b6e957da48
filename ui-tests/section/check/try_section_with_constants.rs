use stridewise::try_section;

fn main() {
    let a = [0; 8];
    let _ = try_section![a[0:9]];
}
