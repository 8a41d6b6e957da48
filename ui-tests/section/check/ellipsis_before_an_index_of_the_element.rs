use stridewise::section;

fn main() {
    let (rows, lent) = (vec![vec![1, 2], vec![3, 4]], [&[1, 2][..]; 2]);
    section![rows[...][1]];
    section![lent[...][1]];
}
