//! A buffer of version 1, and its text, as release 0.1.0 stored them in `data/format1`.

use stridewise::printf::{Log, formats};

use crate::bytes;

formats! {
    const INTEGERS = "%d %u %#x %hhd %lu %c%c\n";
    const OTHERS = "%*.*f %s %p %v2hlg %v2hlx\n", ["west", "east"];
}

#[test]
fn a_stored_buffer_gives_the_same_text() {
    let mut log = Log::new(&[INTEGERS, OTHERS], [2, 33], 2).unwrap();
    let (words, _) = include_bytes!("../data/format1/printf-buffer.bin").as_chunks();
    log.words_mut().copy_from_slice(&Vec::from_iter(words.iter().copied().map(u64::from_le_bytes)));
    assert_eq!(bytes(&log), include_bytes!("../data/format1/printf-text.txt"));
}
