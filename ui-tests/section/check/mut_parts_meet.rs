use stridewise::section;

fn main() {
    let mut a = [0; 8];
    section![mut a[0::2], mut a[1::3]];
}
