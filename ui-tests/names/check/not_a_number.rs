use stridewise::section;

fn main() {
    let (flags, names) = ([true], ["a"]);
    section![#sum(flags[..])];
    section![#max(names[..])];
}
