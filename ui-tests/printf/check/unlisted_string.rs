use stridewise::printf::{Log, formats, printf};

formats! { const SIDE = "%s edge\n", ["west", "east"]; }

fn main() {
    let mut log = Log::new(&[SIDE], [4], 1).unwrap();
    for mut item in log.items() {
        printf!(item, SIDE, "north");
    }
}
