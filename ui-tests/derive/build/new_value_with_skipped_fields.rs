use stridewise::Datatype;

#[derive(Datatype)]
struct Particle {
    mass: f64,
    #[datatype(skip)]
    name: &'static str,
}

fn main() {
    let _ = stridewise::unpack_new::<Particle>(&[0; 8]);
}
