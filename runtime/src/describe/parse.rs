//! Subscripts read from text, in our notation or in NumPy's.
//!
//! Everything is `#[inline]` so that only the programs that read text spend time compiling it.

use super::Error;
use super::subscript::{Bound, Pick, Stop, Subscript};

/// No list of subscripts needs more bytes, even at the highest rank.
const MAX_TEXT: usize = 1 << 14;

const TOO_LARGE: &str = "the number is larger than any axis";
const INDEX_LIST: &str = "a list of indices does not give a view; write a range";

/// A list of subscripts, read from text. It borrows the text, and slices any
/// [`DynSection`](crate::DynSection), [`DynSectionMut`](crate::DynSectionMut) or
/// [`DynDescriptor`](crate::DynDescriptor).
///
/// Spaces, a trailing comma, the outer brackets and a name before them are optional. Axes that have
/// no subscript are kept whole.
///
/// ```
/// use stridewise::{DynSection, Subscripts};
///
/// let table = DynSection::new(&[0, 1, 2, 3, 4, 5], &[2, 3])?;
/// assert_eq!(table.slice(Subscripts::parse("[^1][::2]")?)?.to_vec(), [3, 5]);
/// assert_eq!(table.slice(Subscripts::parse_numpy("-1, ::2")?)?.to_vec(), [3, 5]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Subscripts<'t> {
    text: &'t str,
    notation: Notation,
    /// How many axes the indices and ranges take.
    axes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Ours,
    NumPy,
}

/// One entry of the list.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// In NumPy's notation its numbers are as written, and may be negative.
    Axis(Subscript),
    NewAxis,
    Ellipsis,
}

impl<'t> Subscripts<'t> {
    /// Reads the notation of [`section!`](crate::section), with numbers for its expressions: `3`, `^1`,
    /// `lo:hi:step`, `lo:=hi`, `lo:+len`, `lo..hi`, `lo..=hi` and `...`. Each subscript has its own
    /// brackets, or commas part them. Nothing wraps and nothing is clamped.
    ///
    /// # Errors
    /// [`Error::BadText`], with the column and the reason.
    ///
    /// ```
    /// use stridewise::Subscripts;
    ///
    /// assert!(Subscripts::parse("[1:^1][2:+3]").is_ok());
    /// let error = Subscripts::parse("[1:-1]").unwrap_err();
    /// assert_eq!(error.to_string(), "column 4: nothing wraps here; `^k` is k before the end");
    /// ```
    #[inline]
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        Self::checked(text, Notation::Ours)
    }

    /// Reads NumPy's basic indexing: indices and `start:stop:step`, which may be negative, `...` and
    /// `None`. Ranges are clamped to their axes.
    ///
    /// # Errors
    /// [`Error::BadText`], with the column and the reason.
    ///
    /// ```
    /// use stridewise::Subscripts;
    ///
    /// assert!(Subscripts::parse_numpy("a[..., -3:, None]").is_ok());
    /// assert_eq!(Subscripts::parse_numpy("1, ::0").unwrap_err().to_string(), "column 6: the step is 0");
    /// ```
    #[inline]
    pub fn parse_numpy(text: &'t str) -> Result<Self, Error> {
        Self::checked(text, Notation::NumPy)
    }

    #[inline]
    fn checked(text: &'t str, notation: Notation) -> Result<Self, Error> {
        if text.len() > MAX_TEXT {
            return Err(Error::BadArgument {
                call: "reading subscripts",
                argument: "the length of the text",
                entry: None,
                value: text.len() as i128,
                rule: "the limit is",
                limit: MAX_TEXT as i128,
            });
        }
        let (unchecked, mut axes) = (Self { text, notation, axes: 0 }, 0);
        unchecked.each(&mut |entry| {
            axes += usize::from(matches!(entry, Entry::Axis(_)));
            Ok(())
        })?;
        Ok(Self { axes, ..unchecked })
    }

    #[inline]
    pub(super) fn axes(self) -> usize {
        self.axes
    }

    /// Calls `visit` with each entry, in order.
    #[inline]
    pub(super) fn each(self, visit: Visit<'_>) -> Result<(), Error> {
        let Self { text, notation, .. } = self;
        let text = text.trim_start_matches('\u{feff}');
        Reader { text, rest: text.trim_start(), notation, has_ellipsis: false }.all(visit)
    }

    /// What one of the entries picks from axis number `axis`, which has `len` indices.
    #[inline]
    pub(super) fn pick(self, subscript: Subscript, axis: usize, len: usize) -> Result<Pick, Error> {
        match self.notation {
            Notation::Ours => subscript,
            Notation::NumPy => wrap_and_clamp(subscript, axis, len)?,
        }
        .resolve(axis, 0, len)
    }
}

/// Our subscript for one of NumPy's.
#[inline]
fn wrap_and_clamp(subscript: Subscript, axis: usize, len: usize) -> Result<Subscript, Error> {
    let end = len as i128;
    let wrap = |index: i128| if index < 0 { index + end } else { index };
    match subscript {
        Subscript::Index(Bound::At(index)) if index < -end => {
            Err(Error::NegativeIndex { axis, index, len })
        }
        Subscript::Index(Bound::At(index)) => Ok(Subscript::Index(Bound::At(wrap(index)))),
        Subscript::Range(from, Stop::Before(to), step) => {
            let (least, most) = if step > 0 { (0, end) } else { (-1, end - 1) };
            let (near, far) = if step > 0 { (least, most) } else { (most, least) };
            let clamp = |bound, open| match bound {
                Bound::At(index) => wrap(index).clamp(least, most),
                _ => open,
            };
            let first = clamp(from, near);
            Ok(match (clamp(to, far) - first) * step.signum() {
                ..=0 => Subscript::Range(Bound::Open, Stop::Count(0), 1),
                distance => {
                    let count = 1 + (distance - 1) / step.abs();
                    Subscript::Range(Bound::At(first), Stop::Count(count), step)
                }
            })
        }
        _ => unreachable!("NumPy's notation has no other subscripts"),
    }
}

type Visit<'v> = &'v mut dyn FnMut(Entry) -> Result<(), Error>;

/// A place in the text. `rest` never starts with a space.
#[derive(Clone, Copy)]
struct Reader<'t> {
    text: &'t str,
    rest: &'t str,
    notation: Notation,
    has_ellipsis: bool,
}

impl Reader<'_> {
    #[inline]
    fn all(&mut self, visit: Visit<'_>) -> Result<(), Error> {
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        let after_name = self.rest.trim_start_matches(is_name).trim_start();
        if self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && after_name.starts_with('[')
        {
            self.rest = after_name;
        }
        if !self.rest.starts_with('[') {
            self.list(visit)?;
            return self.end();
        }
        let first = *self;
        while self.eat("[") {
            self.list(visit)?;
            self.close("]", "expected a comma or `]`")?;
            if self.is_numpy() && self.rest.starts_with('[') {
                return self
                    .refuse("write all the subscripts in one pair of brackets, with commas");
            }
        }
        match (self.eat(","), self.rest) {
            (_, "") => Ok(()),
            (true, _) if self.is_numpy() => first.refuse(INDEX_LIST),
            _ => self.refuse("there is more after the last `]`"),
        }
    }

    /// Entries parted by commas, or in NumPy's notation a tuple of them.
    #[inline]
    fn list(&mut self, visit: Visit<'_>) -> Result<(), Error> {
        let is_tuple = self.is_numpy() && self.eat("(");
        if is_tuple && self.eat(")") {
            return Ok(());
        }
        loop {
            visit(self.entry()?)?;
            if !self.eat(",") || self.rest.is_empty() || self.rest.starts_with([']', ')']) {
                return if is_tuple { self.close(")", "expected a comma or `)`") } else { Ok(()) };
            }
        }
    }

    #[inline]
    fn entry(&mut self) -> Result<Entry, Error> {
        let start = *self;
        if self.eat("...") || self.eat("…") || (self.is_numpy() && self.eat("Ellipsis")) {
            if core::mem::replace(&mut self.has_ellipsis, true) {
                return start.refuse("`...` may stand only once");
            }
            return Ok(Entry::Ellipsis);
        }
        let (from, is_numpy) = (self.bound()?, self.is_numpy());
        let is_blank = self.rest.len() == start.rest.len();
        if self.eat(":") {
            let stop = self.stop()?;
            let step = if self.eat(":") { self.step()? } else { 1 };
            return Ok(Entry::Axis(Subscript::Range(from, stop, step)));
        }
        if self.rest.starts_with("..") && is_numpy {
            return self.refuse("NumPy writes a range as `start:stop`");
        }
        if self.eat("..") {
            let stop = if self.eat("=") { self.last()? } else { Stop::Before(self.bound()?) };
            return Ok(Entry::Axis(Subscript::Range(from, stop, 1)));
        }
        match from {
            Bound::Open if !is_blank => Ok(Entry::NewAxis),
            Bound::Open if self.rest.starts_with(['[', '(']) => self.refuse(INDEX_LIST),
            Bound::Open if is_numpy => self.refuse("expected a whole number, `:`, `...` or `None`"),
            Bound::Open => self.refuse("expected a whole number, `^`, `:` or `...`"),
            Bound::At(index) if index.abs() > usize::MAX as i128 => start.refuse(TOO_LARGE),
            index => Ok(Entry::Axis(Subscript::Index(index))),
        }
    }

    /// What follows the first colon.
    #[inline]
    fn stop(&mut self) -> Result<Stop, Error> {
        if !self.is_numpy() && self.eat("=") {
            self.last()
        } else if !self.is_numpy() && self.eat("+") {
            self.digits().map(Stop::Count)
        } else {
            self.bound().map(Stop::Before)
        }
    }

    #[inline]
    fn last(&mut self) -> Result<Stop, Error> {
        match self.bound()? {
            Bound::Open => self.refuse("expected the last index after `=`"),
            last => Ok(Stop::After(last)),
        }
    }

    #[inline]
    fn step(&mut self) -> Result<i128, Error> {
        let start = *self;
        match self.number()? {
            Some(0) => start.refuse("the step is 0"),
            step => Ok(step.unwrap_or(1)),
        }
    }

    #[inline]
    fn bound(&mut self) -> Result<Bound, Error> {
        let start = *self;
        if self.eat("^") {
            if self.is_numpy() {
                return start.refuse("NumPy counts from the end with `-k`, not `^k`");
            }
            return self.digits().map(Bound::FromEnd);
        }
        match self.number()? {
            Some(..0) if !self.is_numpy() => {
                start.refuse("nothing wraps here; `^k` is k before the end")
            }
            number => Ok(number.map_or(Bound::Open, Bound::At)),
        }
    }

    /// A signed number. There is none where it is left out, or is NumPy's `None`.
    #[inline]
    fn number(&mut self) -> Result<Option<i128>, Error> {
        if self.eat("-") || self.eat("\u{2212}") {
            return Ok(Some(-self.digits()?));
        }
        if self.eat("+") || self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return self.digits().map(Some);
        }
        if self.is_numpy() {
            let nones = ["None", "newaxis", "np.newaxis", "numpy.newaxis"];
            nones.into_iter().any(|none| self.eat(none));
        }
        Ok(None)
    }

    /// NumPy's notation takes any number, and one past every length stands for those still larger.
    #[inline]
    fn digits(&mut self) -> Result<i128, Error> {
        const PAST_ANY_LENGTH: i128 = usize::MAX as i128 + 1;
        if !self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return self.refuse("expected a whole number");
        }
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
        let digits = self.rest[..self.rest.len() - after.len()].bytes().filter(u8::is_ascii_digit);
        let value =
            digits.fold(0, |all, digit| PAST_ANY_LENGTH.min(10 * all + i128::from(digit - b'0')));
        if after.starts_with(['.', 'e', 'E']) && !after.starts_with("..") {
            return self.refuse("expected a whole number, with no point or exponent");
        }
        // In `1,024` it would be read as a subscript of its own.
        if value > 0 && self.rest.starts_with('0') {
            return self.refuse("a number cannot start with 0; to group its digits, write `1_024`");
        }
        if value == PAST_ANY_LENGTH && !self.is_numpy() {
            return self.refuse(TOO_LARGE);
        }
        self.rest = after.trim_start();
        Ok(value)
    }

    #[inline]
    fn close(&mut self, bracket: &str, reason: &'static str) -> Result<(), Error> {
        if self.eat(bracket) { Ok(()) } else { self.unexpected(reason) }
    }

    #[inline]
    fn end(&self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { self.unexpected("expected a comma or the end") }
    }

    /// Refuses what follows an entry.
    #[inline]
    fn unexpected(&self, reason: &'static str) -> Result<(), Error> {
        let is_colon = self.rest.starts_with(':');
        self.refuse(if is_colon {
            "a range is `start:stop:step`, with no other colon"
        } else {
            reason
        })
    }

    #[inline]
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|after| self.rest = after.trim_start()).is_some()
    }

    #[inline]
    fn is_numpy(&self) -> bool {
        self.notation == Notation::NumPy
    }

    fn refuse<T>(&self, reason: &'static str) -> Result<T, Error> {
        let before = &self.text[..self.text.len() - self.rest.len()];
        Err(Error::BadText { column: before.chars().count() + 1, reason })
    }
}
