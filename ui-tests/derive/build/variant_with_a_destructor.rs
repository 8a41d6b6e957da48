use stridewise::Datatype;

#[derive(Datatype)]
enum Lock {
    Held(u32),
}

impl Drop for Lock {
    fn drop(&mut self) {}
}

fn main() {
    println!("{}", Lock::LAYOUT.size());
}
