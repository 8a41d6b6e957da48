use stridewise::Datatype;

struct Handle;

#[derive(Datatype)]
struct File {
    size: u64,
    #[datatype(default)]
    handle: Handle,
}

fn main() {}
