use stridewise::section;

fn main() {
    let mut points = vec![(0, 0); 4];
    section![points[2], mut points[0:3].1];
}
