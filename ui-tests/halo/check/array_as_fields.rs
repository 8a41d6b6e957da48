use stridewise::halo::{Halo, Stencil};

fn main() {
    let mut cells = vec![0.0f64; 8];
    Halo::new(&mut cells, [1], [true], Stencil::Star).unwrap();
}
