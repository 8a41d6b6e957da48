//! The buffer as stored data.

use std::io::ErrorKind::InvalidData;

use stridewise::Error;
use stridewise::printf::{Log, formats, printf};

use crate::{refusal, text};

formats! {
    const PAIR = "%d %g\n";
    const WORD = "%*s\n", ["no", "yes"];
}

fn sample() -> Log<2> {
    let mut log = Log::new(&[PAIR, WORD], [1, 2], 2).unwrap();
    let mut items = log.items();
    let (mut first, mut second) = (items.next().unwrap(), items.next().unwrap());
    printf!(second, PAIR, 7_u8, 0.5_f32);
    printf!(first, PAIR, -2_i8, 1.0);
    printf!(first, WORD, 4, "yes");
    printf!(first, WORD, 5, "no");
    log
}

#[rustfmt::skip]
const VERSION_1: [u64; 30] = [
    0x4654_4e49_5250_5753, 1, 0xf4d5_8f05_4f02_5698, 2, 1, 1, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0,
    3, 1,
    1, 1,   0xffff_ffff_ffff_fffe, 7,   0x3ff0_0000_0000_0000, 0x3fe0_0000_0000_0000,
    2, 0,   4, 0,                       1, 0,
];

#[test]
fn version_1_is_written_and_read_word_for_word() {
    assert_eq!(sample().words(), VERSION_1);
    assert_eq!(&VERSION_1[0].to_le_bytes(), b"SWPRINTF");

    let mut log = Log::new(&[PAIR, WORD], [1, 2], 2).unwrap();
    log.words_mut().copy_from_slice(&VERSION_1);
    assert_eq!((text(&log).as_str(), log.dropped()), ("-2 1\n yes\n7 0.5\n", 1));
}

#[test]
fn the_pitch_of_a_large_range_is_an_odd_number_of_cache_lines() {
    for (items, pitch) in [(63, 63), (64, 72), (72, 72), (73, 88), (4096, 4104)] {
        let log = Log::new(&[PAIR], [items], 2).unwrap();
        assert_eq!((log.words()[8], log.words().len()), (pitch as u64, 16 + 7 * pitch));
    }
}

#[test]
fn slots_are_sections_in_which_neighbours_are_adjacent() {
    let log = sample();
    assert_eq!(log.counts().to_vec(), [3, 1]);
    assert_eq!(log.marks().to_vec(), [1, 1, 2, 0]);
    let slot = log.slot(1).unwrap();
    assert_eq!((slot.shape(), slot.descriptor().strides()), ([2, 2], [48, 8]));
    assert_eq!(f64::from_bits(slot[[0, 1]]), 0.5);
    assert!(log.slot(2).is_none());
}

#[test]
fn a_cleared_log_shows_nothing_of_its_past() {
    let mut log = sample();
    log.clear();
    assert_eq!(log.words(), Log::new(&[PAIR, WORD], [1, 2], 2).unwrap().words());
}

#[test]
fn every_word_of_the_header_is_checked() {
    for spoilt in (0..16).filter(|&word| word != 9) {
        let mut log = sample();
        log.words_mut()[spoilt] += 1;
        assert!(matches!(refusal(&log), Error::BadLog { word, item: None, .. } if word == spoilt));
        log.clear();
        assert_eq!((text(&log).as_str(), log.dropped()), ("", 0));
    }
}

#[test]
fn corruption_is_reported_with_its_word_and_work_item() {
    let cases = [
        (
            1,
            2,
            "word 1 of the printf buffer, in the header, is 2, but a log of these formats has version 1",
        ),
        (19, 3, "item 1, is 3, but the mark of a counted record is from 1 to 2"),
        (17, u64::MAX, "word 25 of the printf buffer, from work item 1, is 0"),
        (17, 2, "check that all of `words()` was copied"),
        (28, 2, "work item 0 gave 2 to a `%s` of the log's format 1, which lists 2 strings"),
        (6, 5, "is 5, but the log's room is 2; give `Log::new` the range and room"),
    ];
    for (word, value, message) in cases {
        let mut log = sample();
        log.words_mut()[word] = value;
        assert!(refusal(&log).to_string().contains(message), "{}", refusal(&log));
    }
}

#[test]
fn a_buffer_for_other_formats_is_refused() {
    let mut log = Log::new(&[WORD, PAIR], [1, 2], 2).unwrap();
    log.words_mut().copy_from_slice(sample().words());
    assert!(matches!(refusal(&log), Error::BadLog { word: 2, .. }));
    assert!(refusal(&log).to_string().contains("it was made for other formats"));
}

#[test]
fn a_mutated_buffer_gives_bounded_text_or_an_error() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut log = sample();
        for _ in 0..random.usize(1..4) {
            let word = &mut log.words_mut()[random.usize(8..30)];
            let flipped = *word ^ 1 << random.u32(..64);
            *word = random.choice([flipped, random.clone().u64(..), 0, 1, 2, u64::MAX]).unwrap();
        }
        printf!(log.items().nth(1).unwrap(), WORD, 0, "no");
        let over = log.counts().iter().any(|&count| count > 2);
        assert_eq!(log.dropped() > 0, over || log.words()[9] > 0);

        let mut bytes = Vec::new();
        let is_refused = log.write_to(&mut bytes).is_err_and(|error| error.kind() == InvalidData);
        assert!(bytes.len() <= if is_refused { 0 } else { 4 * 65536 });
        refused += usize::from(is_refused);
    }
    assert!((500..2500).contains(&refused), "{refused}");
}

#[test]
fn an_absurd_size_is_an_error() {
    let overflows =
        |range, room| matches!(Log::new(&[PAIR], range, room), Err(Error::Overflow { .. }));
    assert!(overflows([usize::MAX, 1], 0) && overflows([usize::MAX / 4, 8], 1));
    assert!(overflows([1, 1], usize::MAX) && overflows([1, 1], usize::MAX / 16));
    #[cfg(target_pointer_width = "64")]
    assert!(matches!(Log::new(&[PAIR], [1 << 28, 1 << 28], 1), Err(Error::OutOfMemory { .. })));
}
