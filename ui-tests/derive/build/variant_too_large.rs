use stridewise::Datatype;

#[derive(Datatype)]
enum Frame {
    Missing,
    Samples([f32; 4096]),
}

fn main() {
    println!("{}", Frame::LAYOUT.size());
}
