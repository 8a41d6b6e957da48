use stridewise::{DynSection, DynSectionMut, section};

fn first_column(table: DynSection<u8>) {
    section![table[..][0]];
}

fn clear(mut table: DynSectionMut<u8>) {
    section![table[..][..] = 0];
}

fn main() {}
