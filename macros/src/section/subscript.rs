//! What is between one pair of brackets.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Error, Expr, Result, UnOp};

use super::model::{Bound, Computed, Mode, Operand, Stop, Subscript, Value};
use super::reader::Reader;
use super::shape::{bare, is_test, literal, purity};
use super::split::{colons, dots, separated};
use super::tokens::{any_token, generated, group, is_punct, typed, unwrapped};
use super::{operands, slices};

fn error(tokens: &[TokenTree], message: impl std::fmt::Display) -> Error {
    Error::new_spanned(tokens.iter().cloned().collect::<TokenStream>(), message)
}

/// `(a, b)` or `[a, b]` as `[a][b]`. In square brackets, as in NumPy, a negative bound `wraps`.
pub(super) fn bracketed(tokens: &[TokenTree], wraps: bool) -> String {
    let axes = separated(tokens, ',').into_iter().filter(|axis| !axis.is_empty());
    let spelled = |axis: &[TokenTree]| match stepped(axis) {
        _ if is_ellipsis(axis) => "[...]".to_string(),
        Some(triplet) => format!("[{triplet}]"),
        None if wraps => format!("[{}]", from_end(&typed(axis))),
        None => format!("[{}]", typed(axis)),
    };
    axes.map(spelled).collect()
}

/// A subscript with `^` in place of the minus of each bound that is a negative literal.
fn from_end(subscript: &str) -> String {
    let bound = |text: &str| match text.strip_prefix('-').map(str::trim_start) {
        Some(back) if back.parse::<u128>().is_ok() => format!("^{back}"),
        _ => text.to_string(),
    };
    let (bounds, step) = match subscript.match_indices(':').nth(1) {
        Some((at, _)) => subscript.split_at(at),
        None => (subscript, ""),
    };
    let between = if bounds.contains("..") { ".." } else { ":" };
    Vec::from_iter(bounds.split(between).map(bound)).join(between) + &step.replace("- ", "-")
}

pub(super) fn is_ellipsis(tokens: &[TokenTree]) -> bool {
    tokens.len() == 3 && tokens.iter().all(|token| is_punct(Some(token), '.'))
}

pub(super) fn has_ellipsis(tokens: TokenStream) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Group(inner) if is_ellipsis(&unwrapped(inner.stream()))),
    )
}

/// Our spelling of a Rust range with a step, such as `lo..hi;step`.
fn stepped(tokens: &[TokenTree]) -> Option<String> {
    let at = dots(tokens)?;
    let semicolon = tokens.iter().position(|token| is_punct(Some(token), ';'));
    let end = semicolon.or(colons(tokens).last().copied()).filter(|&end| end >= at + 2)?;
    let (lo, hi) = (typed(&tokens[..at]), &tokens[at + 2..end]);
    let hi = if is_punct(hi.last(), ':') { &hi[..hi.len() - 1] } else { hi };
    let hi = typed(hi).replace("= ", "=");
    let step = typed(&tokens[end + 1..]).replace("- ", "-");
    Some(if step.starts_with('-') && !(lo.is_empty() && hi.is_empty()) {
        format!("{FALLING}:{step}")
    } else {
        from_end(&format!("{lo}:{hi}:{step}"))
    })
}

/// Stands for bounds that would have to be worked out anew for a negative step.
const FALLING: &str = "first:stop";

/// The contents of the brackets, without parentheses round a Rust range.
fn contents(brackets: &Group) -> Vec<TokenTree> {
    let tokens = unwrapped(brackets.stream());
    match &tokens[..] {
        [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::Parenthesis => {
            Some(contents(inner)).filter(|inside| dots(inside).is_some()).unwrap_or(tokens)
        }
        _ => tokens,
    }
}

/// Whether the brackets, or any inside them, hold something that Rust itself cannot parse.
pub(super) fn is_notation(brackets: &Group) -> bool {
    let tokens = contents(brackets);
    let after_dots =
        dots(&tokens).map_or(0, |at| at + 2 + usize::from(is_punct(tokens.get(at + 2), '=')));
    !colons(&tokens).is_empty()
        || is_ellipsis(&tokens)
        || is_punct(tokens.first(), '^')
        || is_punct(tokens.first(), '@')
        || !super::names::anywhere(&brackets.stream()).is_empty()
        || tokens
            .windows(2)
            .any(|pair| is_punct(pair.first(), '#') && matches!(pair[1], TokenTree::Ident(_)))
        || is_punct(tokens.get(after_dots), '^')
        || tokens.iter().any(|token| {
            matches!(token, TokenTree::Group(inner)
                if inner.delimiter() == Delimiter::Bracket && is_notation(inner))
        })
}

impl Reader {
    /// The subscript in `brackets`, and the expression too, if it is one.
    pub(super) fn subscript(&mut self, brackets: &Group) -> (Result<Subscript>, Option<Expr>) {
        let mut index = None;
        let subscript = match &contents(brackets)[..] {
            [] => {
                Err(Error::new(brackets.span(), "the subscript is empty; `[..]` is a whole axis"))
            }
            tokens => self.read_subscript(tokens, &mut index),
        };
        (subscript, index)
    }

    pub(super) fn read_subscript(
        &mut self,
        tokens: &[TokenTree],
        index: &mut Option<Expr>,
    ) -> Result<Subscript> {
        let axes = separated(tokens, ',');
        let is_new_axis = |axis: &&[TokenTree]| {
            axis.last()
                .is_some_and(|last| matches!(&*last.to_string(), "None" | "newaxis" | "NewAxis"))
        };
        if axes.len() > 1 && axes.iter().any(is_new_axis) {
            return Err(error(
                tokens,
                "an operand needs no new axis to repeat along: name its axes, as in `a[#i][#j] += row[#j]`",
            ));
        } else if axes.len() > 1 {
            return Err(error(
                tokens,
                format!("each axis has its own brackets: write `{}`", bracketed(tokens, true)),
            ));
        }
        if is_ellipsis(tokens) {
            return Ok(Subscript::ALL);
        }
        let colons = colons(tokens);
        if is_punct(tokens.first(), '@') {
            return self.held_range(tokens, &colons);
        }
        if let Some(at) = dots(tokens) {
            return self.rust_range(tokens, at, colons.last().copied());
        }
        if let Some(semicolon) = tokens.iter().find(|token| is_punct(Some(token), ';')) {
            return Err(Error::new(semicolon.span(), "a step follows a colon: `lo:hi:step`"));
        }
        let (lo, hi, step) = match colons[..] {
            [] => return self.index_or_list(tokens, index),
            [first] => (&tokens[..first], &tokens[first + 1..], &[][..]),
            [first, second] => {
                (&tokens[..first], &tokens[first + 1..second], &tokens[second + 1..])
            }
            _ => {
                return Err(error(
                    tokens,
                    "too many colons for `lo:hi:step`; a path that ends in a lower-case name needs \
                     parentheses, as in `0:(config::len)`",
                ));
            }
        };
        let lo = self.bound(lo)?;
        let stop = match hi {
            [sign] if is_punct(Some(sign), '+') => {
                return Err(error(hi, "`:+` needs a count, as in `lo:+len`"));
            }
            [sign, count @ ..] if is_punct(Some(sign), '+') => {
                Stop::Count(self.plain_value(count, "count")?)
            }
            _ => self.stop(hi)?,
        };
        let step = (!step.is_empty()).then(|| self.plain_value(step, "step")).transpose()?;
        Ok(Subscript::Range(lo, stop, step))
    }

    /// `lo..hi` or `lo..=hi`, with the dots at `at`.
    fn rust_range(
        &mut self,
        tokens: &[TokenTree],
        at: usize,
        colon: Option<usize>,
    ) -> Result<Subscript> {
        let (lo, hi) = (&tokens[..at], &tokens[at + 2..]);
        if is_punct(hi.first(), '.') {
            return Err(error(
                tokens,
                "`[...]` stands alone, for all the other axes; to include `hi`, write `lo..=hi`",
            ));
        }
        if let Some(ours) = stepped(tokens) {
            let order = if ours.starts_with(FALLING) { ", higher bound first" } else { "" };
            return Err(error(
                tokens,
                format!("a Rust range takes no step: write `{ours}`{order}"),
            ));
        }
        match tokens.iter().position(|token| is_punct(Some(token), ';')).or(colon) {
            Some(_) => Err(error(tokens, "write either `lo..hi` or `lo:hi:step`")),
            None if dots(hi).is_some() => Err(error(tokens, "a step follows colons: `lo:hi:step`")),
            None => Ok(Subscript::Range(self.bound(lo)?, self.stop(hi)?, None)),
        }
    }

    fn stop(&mut self, tokens: &[TokenTree]) -> Result<Stop> {
        match tokens {
            [sign] if is_punct(Some(sign), '=') => Err(error(
                tokens,
                "`=` needs the last index after it; leave it out to go to the end",
            )),
            [sign, hi @ ..] if is_punct(Some(sign), '=') => Ok(Stop::After(self.bound(hi)?)),
            _ => Ok(Stop::Before(self.bound(tokens)?)),
        }
    }

    /// `@range` or `@range:step`.
    fn held_range(&mut self, tokens: &[TokenTree], colons: &[usize]) -> Result<Subscript> {
        let (range, step) = match *colons {
            [] => (&tokens[1..], None),
            [at] if at + 1 < tokens.len() => {
                (&tokens[1..at], Some(self.plain_value(&tokens[at + 1..], "step")?))
            }
            _ => (&[][..], None),
        };
        if range.is_empty() {
            return Err(error(
                tokens,
                "a range in a variable is `@range`, or with a step `@range:step`",
            ));
        }
        let range = self.expression(range)?;
        Ok(Subscript::Held(self.ordinary(range, true)?, step))
    }

    fn index_or_list(
        &mut self,
        tokens: &[TokenTree],
        index: &mut Option<Expr>,
    ) -> Result<Subscript> {
        if is_punct(tokens.first(), '^') {
            return Ok(Subscript::Index(self.bound(tokens)?));
        }
        let expr = &*index.insert(self.expression(tokens)?);
        if has_ellipsis(self.written(expr)) && slices::has_section(self, expr) {
            return Err(error(
                tokens,
                "a list or a mask must show its axes: write `[..]` for each, in place of `[...]`",
            ));
        }
        match self.section(bare(expr))? {
            Some(list) if !list.has_list() => return Ok(Subscript::List(list)),
            None if !slices::has_section(self, expr) => {
                return Ok(match self.has_name(expr.to_token_stream()) {
                    true => Subscript::Sum(self.terms(expr)?),
                    false => Subscript::Index(Bound::At(self.value(expr, tokens)?)),
                });
            }
            _ => {}
        }
        let mut axes: Vec<Option<proc_macro2::Ident>> = Vec::new();
        for operand in &operands::iteration(self, expr)?.formula.operands {
            let own = match operand {
                Operand::Part(place, _) => place.axes(),
                Operand::Name(name) => vec![Some(name)],
                Operand::Reduction(_) => Vec::new(),
            };
            let has_unnamed = axes.contains(&None);
            for name in own.into_iter().map(Option::<&_>::cloned) {
                let is_new = if name.is_none() { !has_unnamed } else { !axes.contains(&name) };
                axes.extend(is_new.then_some(name));
            }
        }
        let written = self.written(expr);
        let is_lost = |name: &&proc_macro2::Ident| {
            self.around.contains(name) && !axes.contains(&Some((*name).clone()))
        };
        if let Some(name) = super::names::anywhere(&written).iter().find(is_lost) {
            let message = format!(
                "this index is reduced for each `#{name}`, and its results would have to be kept; assign them to an array first"
            );
            return Err(error(tokens, message));
        } else if axes.is_empty() {
            return Err(error(
                tokens,
                "there is no telling whether this is one index or a list; bind it with `let` first",
            ));
        }
        if is_test(expr) && axes.iter().any(Option::is_some) {
            return Err(error(
                tokens,
                "a mask cannot have named axes; put the condition outside, as in `if a[#i] > 0 { a[#i] = 0 }`",
            ));
        }
        let mode = if self.context.mode == Mode::Tries { Mode::Tries } else { Mode::Panics };
        // A gather needs an operator to be an expression, and not a view.
        let values =
            self.with_clauses(mode, &super::tokens::code!(::core::convert::identity(#written)));
        Ok(Subscript::Computed(Computed { values, axes, is_mask: is_test(expr) }))
    }

    fn bound(&mut self, tokens: &[TokenTree]) -> Result<Bound> {
        match tokens {
            [] => Ok(Bound::Open),
            [caret, back @ ..] if is_punct(Some(caret), '^') => {
                if back.is_empty() {
                    return Err(error(tokens, "`^` needs a distance: `^1` is the last index"));
                }
                let expr = self.expression(back)?;
                let value = self.value(&expr, back)?;
                if value.literal.is_some_and(|back| back < 0) {
                    return Err(error(tokens, "`^` counts back by itself: `^1` is the last index"));
                }
                if back.len() > 1 && !matches!(expr, Expr::Path(_)) {
                    let back = typed(back);
                    let message = format!(
                        "after `^` comes a literal, a path or parentheses: write `^({back})`"
                    );
                    return Err(error(tokens, message));
                }
                Ok(Bound::FromEnd(value))
            }
            _ => Ok(Bound::At(self.plain_value(tokens, "bound")?)),
        }
    }

    fn plain_value(&mut self, tokens: &[TokenTree], what: &str) -> Result<Value> {
        if is_punct(tokens.first(), '^') {
            return Err(error(tokens, format!("`^` marks an index or a bound, not a {what}")));
        }
        let expr = self.expression(tokens)?;
        self.value(&expr, tokens)
    }

    /// `expr`, which was parsed from the non-empty `tokens`.
    pub(super) fn value(&self, expr: &Expr, tokens: &[TokenTree]) -> Result<Value> {
        if slices::has_section(self, expr) {
            return Err(error(
                tokens,
                "a bound or a step is one integer; an index list must be the whole subscript, as in `a[list[..]]`",
            ));
        }
        if self.has_name(expr.to_token_stream()) {
            return Err(error(
                tokens,
                "a range cannot depend on a name; add a second name to it instead, as in `a[#i + #k]` with `for #k in 0:3`, or for a triangle test one, as in `#sum(if #k <= #i { a[#k] } else { 0 })`",
            ));
        }
        let (negated, inner) = match bare(expr) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (true, bare(&unary.expr)),
            inner => (false, inner),
        };
        let mut written = self.ordinary(inner.clone(), true)?;
        // `{ N }` is how a check is put off until run time, so the braces are not unused.
        if let [TokenTree::Group(braces)] = &unwrapped(written.clone())[..] {
            written = group(braces.delimiter(), braces.stream(), generated(braces.span()))
                .into_token_stream();
        }
        let span = tokens.first().map_or_else(proc_macro2::Span::call_site, TokenTree::span);
        Ok(Value { tokens: written, negated, purity: purity(expr), literal: literal(expr), span })
    }
}

/// Finds what the literals of subscript number `axis` show by themselves, so that `cargo check`
/// reports it. The wording is that of the run-time checks.
pub(super) fn literal_fault(subscript: &Subscript, axis: usize) -> Option<String> {
    let (lo, stop, step) = match subscript {
        Subscript::Index(Bound::FromEnd(Value { literal: Some(0), .. })) => {
            return Some(format!("axis {axis}: `^0` is one past the end; the last index is `^1`"));
        }
        Subscript::Range(lo, stop, step) => (lo, stop, step.as_ref()),
        _ => return None,
    };
    let step = step.map_or(Some(1), |step| step.literal);
    let (notation, hi, slack) = match stop {
        _ if step == Some(0) => return Some(format!("axis {axis}: the step is 0")),
        Stop::Count(count) => {
            let count = count.literal.filter(|&count| count < 0)?;
            return Some(format!(
                "axis {axis}: the count {count} is negative; to walk down, negate the step"
            ));
        }
        Stop::Before(hi) => (":", hi, 0),
        Stop::After(hi) => (":=", hi, 1),
    };
    // A negative bound is more likely meant to wrap, and the base's type has a word on that.
    let [lo, hi] = [lo, hi].map(|bound| bound.literal().filter(|&index| index >= 0));
    let (lo, hi, step) = (lo?, hi?, step?);
    let (overshoot, advice) = if step > 0 {
        (lo - hi, "walk down with a negative step")
    } else {
        (hi - lo, "put the higher first")
    };
    let step = if step == 1 { String::new() } else { format!(":{step}") };
    (overshoot > slack).then(|| {
        format!(
            "axis {axis}: the bounds of {lo}{notation}{hi}{step} are reversed; the first is the \
             first index visited, so {advice}"
        )
    })
}
