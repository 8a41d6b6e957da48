use stridewise::halo::{Halo, Stencil};
use stridewise::section;

fn main() {
    let mut velocity = [[0.0f64; 3]; 8];
    let mut v = section![mut velocity[..]];
    let mut halo = Halo::new(&mut v, [1], [true], Stencil::Star).unwrap();
    halo.accumulate(&mut v).unwrap();
}
