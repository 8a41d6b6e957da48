use stridewise::Datatype;

#[derive(Datatype)]
enum Message {
    Quit,
    Say { text: String },
}

fn main() {}
