//! The macro answers any tokens with an expression or an error, and never with a panic.

use proc_macro2::TokenStream;

const WORDS: &str = "a a b n N cfg::N r#type 0 1 2 -1 1.5 0.1 340282366920938463463374607431768211456 \
    170141183460469231731687303715884105727 \"s\" 'l : : : :: .. ..= ... ^ + + - * = = += == , ; . .x .0 \
    < > ! ? & && | # => mut if else let match as const unsafe return f! section! __stridewise_subscript_0 \
    __stridewise_subscript_99 __stridewise_mark_0 __stridewise_mark_99 __element9 #i #j #sum #argmax for in @ || loop break";

const SEEDS: [&str; 14] = [
    "mut a [ 0 : n : 2 ] . x [ ^ 1 ] , b [ .. ]",
    "< [ u8 ; 4 ] > [ 1 : + 2 ] . 0",
    "a [ 1 : ] [ b [ : ] ] += f ( a [ : ^ 1 ] [ 0 ..= N ] , a [ ^ 1 ] ) * 2",
    "a [ :: - 1 ] = if b [ .. ] > 0 { let v = b [ .. ] ; v . f ( n ) } else { f! ( b [ : ] , n ) }",
    "match a [ n :: N ] { Some ( v ) if v > n => { v } _ => & mut b [ 0 ] }",
    "a [ 5 : = 2 : - 1 ] = b [ 0 : 4 ]",
    "( a [ 1 ] ) [ const { N } : { n } ] as u8",
    "a [ b [ .. ] . x ] [ a [ 0 ] [ : ] ]",
    "a [ #i ] [ #j ] = #sum ( b [ 2 * #i + #k ] [ #j ] * n ) + #i for #k in 0 : 3 , #j in 1 : ^ 1",
    "#argmax ( #sum ( a [ #i ] [ : ] ) - b [ #i ] )",
    "if a [ : ] > n { a [ : ] = a [ 0 ] } else { ( b [ : ] , c [ : ] ) = ( f ( n ) , #max ( a [ : ] ) ) }",
    "a [ a [ : ] [ : ] > 0 ] = b [ c [ : ] - 1 ]",
    "mut a [ @ n : 2 ] [ b [ #i ] ] [ c [ #i ] ]",
    "b [ #i ] + if matches! ( a [ #i ] , 1 if n ) { #count ( c [ #i ] [ : ] ) } else { 0 }",
];

/// A small seeded generator, so that this crate needs no dependency for its tests.
struct Dice(u64);

impl Dice {
    fn below(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }
}

#[test]
fn no_mutation_of_a_good_input_makes_it_panic() {
    let (words, mut dice): (Vec<_>, _) = (WORDS.split_whitespace().collect(), Dice(1));
    let (mut accepted, mut refused) = (0, 0);
    for round in 0..6_000 {
        let mut soup: Vec<_> = SEEDS[round % SEEDS.len()].split(' ').collect();
        for _ in 0..dice.below(5) {
            let (at, word) = (dice.below(soup.len()), words[dice.below(words.len())]);
            let is_delimiter = "()[]{}".contains(soup[at]);
            match dice.below(4) {
                0 if !is_delimiter => soup[at] = "",
                1 if !is_delimiter => soup[at] = word,
                2 => drop(soup.splice(at..at, ["[", word, "]"])),
                _ => soup.insert(at, word),
            }
        }
        let text = format!(
            "stridewise unsafe {} {}",
            ["panics", "tries", "shares"][dice.below(3)],
            soup.join(" ")
        );
        let input: TokenStream = text.parse().unwrap();
        match std::panic::catch_unwind(|| super::expand_for(round % 4 == 0, input)) {
            Ok(code) if code.to_string().contains("compile_error") => refused += 1,
            Ok(code) => match syn::parse2::<syn::Expr>(code) {
                Ok(_) => accepted += 1,
                Err(error) => panic!("`{text}` expands to no expression: {error}"),
            },
            Err(_) => panic!("`{text}` makes the macro panic"),
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn an_editor_finds_the_word_at_the_cursor_in_the_same_place_whatever_it_is() {
    let halves = [
        ("a[..] = b[..] * cfg.", ""),
        ("a[..] = b[..] + ", ""),
        ("p[1:].", ""),
        ("a[1:cfg.", "] = 0"),
        ("#sum(a[#i][..] * ", ")"),
        ("a[#i] = b[#k] for #i in 0:cfg.", ""),
        ("if a[..] > cfg.", " { a[..] = 0 }"),
    ];
    for (before, after) in halves {
        let [without, with] = ["", "cursor"].map(|word| {
            let input = format!("stridewise unsafe panics {before}{word}{after}").parse().unwrap();
            super::expand_for(true, input).to_string().replace(' ', "")
        });
        let start = &with[..with.find("cursor").unwrap()];
        assert!(without.starts_with(start) && !start.contains("__root"), "{without} and {with}");
    }
}
