//! Subscripts read from text.

use serde_json::from_value;
use stridewise::{DynDescriptor, DynSection, Error, Section, Subscripts, try_section};
use stridewise_tests::corpus::cases;

use crate::model::counting;

type Parser = for<'t> fn(&'t str) -> Result<Subscripts<'t>, Error>;
const OURS: Parser = |text| Subscripts::parse(text);
const NUMPY: Parser = |text| Subscripts::parse_numpy(text);

/// The shape and the positions that `text` selects from a dense array.
fn select(parse: Parser, shape: &[usize], text: &str) -> Result<(Vec<usize>, Vec<usize>), Error> {
    let data = counting(shape.iter().product());
    let part = DynSection::new(&data, shape)?.slice(parse(text)?)?;
    Ok((part.shape().to_vec(), part.to_vec()))
}

#[test]
fn numpys_notation_selects_and_refuses_as_numpy_does() {
    for case in cases("numpy_slices.jsonl") {
        let list = |key: &str| from_value::<Option<Vec<usize>>>(case[key].clone()).unwrap();
        let (shape, text) = (list("shape").unwrap(), case["text"].as_str().unwrap());
        let expected = list("result").zip(list("values"));
        for text in [text.to_owned(), format!("[{text}]"), format!(" a [ {text} ]\r\n")] {
            assert_eq!(select(NUMPY, &shape, &text).ok(), expected, "{text} of {shape:?}");
        }
    }
}

#[test]
fn our_notation_selects_and_refuses_as_the_macro_does() {
    let data = counting(6);
    let line = Section::from(&data);
    macro_rules! compare {
        ($text:literal, $($subscript:tt)*) => {
            let expected = try_section![line[$($subscript)*]].map(|part| part.to_vec());
            let text = format!($text);
            assert_eq!(select(OURS, &[6], &text).map(|(_, values)| values), expected, "{text}");
        };
    }
    for (lo, hi) in (0..8usize).flat_map(|lo| (0..8usize).map(move |hi| (lo, hi))) {
        compare!("^{lo}", ^lo);
        compare!("{lo}..{hi}", lo..hi);
        compare!("{lo}..={hi}", lo..=hi);
        compare!("..{hi}", ..hi);
        for step in [-3, -1, 1, 2] {
            compare!("{lo}:{hi}:{step}", lo:hi:step);
            compare!("{lo}:={hi}:{step}", lo:=hi:step);
            compare!("{lo}:+{hi}:{step}", lo:+hi:step);
            compare!("^{lo}:^{hi}:{step}", ^lo:^hi:step);
            compare!(":=^{hi}:{step}", :=^hi:step);
            compare!("{lo}::{step}", (lo)::step);
        }
    }
}

#[test]
fn text_may_be_typed_in_many_ways() {
    let expected = Ok((vec![2, 2], vec![15, 13, 27, 25]));
    let shape = [3, 3, 4];
    for text in [
        "1:3, 0, ::-2",
        "1:,0,::-2,",
        "[1:3, 0, ::-2],",
        "grid[ 1 : 3 , 0 , : : - 2 , ]",
        "\u{feff}1:3,\u{a0}0,\t::\u{2212}2\r\n",
        "1:3, …, 0, ::-2",
    ] {
        assert_eq!(select(OURS, &shape, text), expected, "{text}");
        assert_eq!(select(NUMPY, &shape, text), expected, "{text}");
    }
    for text in ["[1:3][0][::-2]", "a[1..] [...] [^3] [^1:+2:-2]", "[1:=2, 0][::-2]"] {
        assert_eq!(select(OURS, &shape, text), expected, "{text}");
    }
    for text in ["np.s_[-2:, 0, ::-2]", "(1:1_000, -3, None:None:-2)"] {
        assert_eq!(select(NUMPY, &shape, text), expected, "{text}");
    }
}

#[test]
fn a_mistake_gets_its_column_and_reason() {
    for (parse, text, expected) in [
        (NUMPY, "", "column 1: expected a whole number, `:`, `...` or `None`"),
        (OURS, "1,,2", "column 3: expected a whole number, `^`, `:` or `...`"),
        (OURS, "None", "column 1: expected a whole number, `^`, `:` or `...`"),
        (NUMPY, "…, 1 2", "column 6: expected a comma or the end"),
        (NUMPY, "1:3; 2", "column 4: expected a comma or the end"),
        (NUMPY, "[1:3", "column 5: expected a comma or `]`"),
        (NUMPY, "(1, 2", "column 6: expected a comma or `)`"),
        (OURS, "[1]]", "column 4: there is more after the last `]`"),
        (NUMPY, "1:2:3:4", "column 6: a range is `start:stop:step`, with no other colon"),
        (NUMPY, "0:1.5", "column 3: expected a whole number, with no point or exponent"),
        (NUMPY, ":1e6", "column 2: expected a whole number, with no point or exponent"),
        (
            NUMPY,
            ":1,024",
            "column 4: a number cannot start with 0; to group its digits, write `1_024`",
        ),
        (NUMPY, ":-n", "column 3: expected a whole number"),
        (NUMPY, "..., ...", "column 6: `...` may stand only once"),
        (NUMPY, "1:^1", "column 3: NumPy counts from the end with `-k`, not `^k`"),
        (NUMPY, "1..3", "column 2: NumPy writes a range as `start:stop`"),
        (NUMPY, ":, [0, 2]", "column 4: a list of indices does not give a view; write a range"),
        (NUMPY, "[0, 2], :", "column 1: a list of indices does not give a view; write a range"),
        (
            NUMPY,
            "[1:][0]",
            "column 5: write all the subscripts in one pair of brackets, with commas",
        ),
        (OURS, "0, -1", "column 4: nothing wraps here; `^k` is k before the end"),
        (OURS, "1:=", "column 4: expected the last index after `=`"),
        (OURS, "::-0", "column 3: the step is 0"),
        (OURS, "0:+99999999999999999999", "column 4: the number is larger than any axis"),
        (NUMPY, "-99999999999999999999", "column 1: the number is larger than any axis"),
        (NUMPY, "0, -4", "axis 1: index -4 lies before the start of length 3"),
        (NUMPY, "None, 2", "axis 0: index 2 is past length 2"),
        (OURS, "[...][1:4]", "axis 1: 1:4 ends past length 3"),
        (NUMPY, "0, 0, 0", "too many subscripts: 3, where the rank is 2"),
        (NUMPY, &"None,".repeat(70), "the rank is 72, and the limit is 64"),
        (
            NUMPY,
            &"0,".repeat(1 << 20),
            "reading subscripts: the length of the text is 2097152, but the limit is 16384",
        ),
    ] {
        assert_eq!(select(parse, &[2, 3], text).unwrap_err().to_string(), expected, "{text:.30}");
    }
}

#[test]
fn the_longest_axis_is_sliced_exactly() {
    let units = DynDescriptor::new(0, &[usize::MAX]).unwrap();
    let len = |text: &str| units.slice(NUMPY(text).unwrap()).unwrap().len();
    assert_eq!((len("::-1"), len("1::2")), (usize::MAX, usize::MAX / 2));
    assert_eq!(len(&format!("-{0}:{0}", "9".repeat(50))), usize::MAX);
}

#[test]
fn any_text_is_refused_or_selects_distinct_elements() {
    let pieces = "0 1 2 7 18446744073709551615 - + ^ : : = , , .. ... [ ] ( ) None _ é …";
    let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..20_000 {
        let text: String = (0..rng.usize(..8)).map(|_| *rng.choice(&pieces).unwrap()).collect();
        for parse in [OURS, NUMPY] {
            match select(parse, &[3, 4], &text) {
                Ok((_, mut positions)) => {
                    positions.sort();
                    assert!(positions.is_sorted_by(|a, b| a < b && *b < 12), "{text}");
                    accepted += 1;
                }
                Err(Error::BadText { column, .. }) => {
                    assert!((1..=text.chars().count() + 1).contains(&column), "{text}");
                }
                Err(_) => (),
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} texts were accepted");
}
