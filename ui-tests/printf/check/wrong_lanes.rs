use stridewise::printf::{Log, formats, printf};

formats! { const SPEED = "speed %v4hlf\n"; }

fn main() {
    let mut log = Log::new(&[SPEED], [4], 1).unwrap();
    for mut item in log.items() {
        printf!(item, SPEED, [1.0, 2.0, 3.0]);
    }
}
