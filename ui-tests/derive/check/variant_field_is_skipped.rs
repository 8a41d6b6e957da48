use stridewise::Datatype;

#[derive(Datatype)]
enum Message {
    Quit,
    Say(u8, #[datatype(skip)] String),
}

fn main() {}
