use stridewise::Datatype;

#[derive(Clone, Copy)]
struct Metres(f64);

#[derive(Datatype)]
struct Wall {
    #[datatype(as = f64)]
    height: Metres,
}

fn main() {}
