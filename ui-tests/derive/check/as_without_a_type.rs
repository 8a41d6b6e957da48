use stridewise::Datatype;

#[derive(Datatype)]
struct Wall {
    #[datatype(as)]
    height: f64,
    #[datatype(as = number!())]
    width: f64,
}

fn main() {}
