use stridewise::section;

fn main() {
    let (mut a, mask) = ([[0; 2]; 2], [[true; 2]; 2]);
    section![a[mask[..][..]] = [1; 2]];
    section![a[a[#i][0] > 0] = [1; 2]];
}
