use stridewise::printf::{Log, formats, printf};

formats! { const CELL = "cell %d = %8.3f\n"; }

fn main() {
    let mut log = Log::new(&[CELL], [4], 1).unwrap();
    for mut item in log.items() {
        printf!(item, CELL, 1, 2.5, 3);
    }
}
