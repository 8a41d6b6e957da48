use stridewise::section;

fn main() {
    let (mut a, m, table) = ([0; 2], [[1; 2]; 2], [0; 9]);
    section![a[#i] = (0..2).map(|k| m[#i][k]).sum()];
    section![a[#i] = section![#sum(m[#i][..])]];
    section![a[#i] = table[m[0][0:1] + #sum(m[#i][..])]];
}
