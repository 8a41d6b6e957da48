use stridewise::Datatype;

#[derive(Datatype)]
struct Particle {
    mass: f64,
    #[datatype(skip)]
    name: &'static str,
}

fn main() {
    println!("{}", <Option<Particle>>::LAYOUT.size());
}
