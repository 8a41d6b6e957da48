//! What follows `#`: the names of axes, the reductions, and the ranges that `for` gives.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{BinOp, Error, Expr, Result, UnOp};

use super::model::{Bound, Clause, Subscript, Term};
use super::reader::Reader;
use super::shape::{OUR_MACROS, bare};
use super::split::{colons, dots, separated};
use super::subscript::literal_fault;
use super::tokens::{any_token, is_group, is_punct, unwrapped};

const REDUCTIONS: [&str; 9] =
    ["sum", "product", "min", "max", "argmin", "argmax", "any", "all", "count"];

/// A name or a reduction.
pub(super) struct Mark {
    pub name: Ident,
    pub written: TokenStream,
    pub kind: Kind,
    /// For a reduction, its [`stray_name`].
    pub stray: Option<Ident>,
}

pub(super) enum Kind {
    Name,
    /// A reduction that has no name in common with what is around it, and so is one scalar.
    Closed,
    /// Any other, with its argument.
    Open(Box<Expr>, Vec<Clause>),
}

impl Mark {
    pub fn is_reduction(&self) -> bool {
        !matches!(self.kind, Kind::Name)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.kind, Kind::Closed)
    }
}

/// Calls `found` on each name and reduction, and looks inside a reduction if it says so.
fn scan(tokens: &TokenStream, found: &mut impl FnMut(&Ident, bool) -> bool) {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let before = |back: usize| tokens.get(at.wrapping_sub(back));
        match (before(2), before(1), token) {
            (_, hash, TokenTree::Ident(name))
                if is_punct(hash, '#') && !is_group(tokens.get(at + 1), Delimiter::Parenthesis) =>
            {
                found(name, false);
            }
            (Some(TokenTree::Ident(name)), bang, _)
                if is_punct(bang, '!') && OUR_MACROS.iter().any(|ours| name == ours) => {}
            (hash, Some(TokenTree::Ident(name)), TokenTree::Group(inside))
                if is_punct(hash, '#')
                    && inside.delimiter() == Delimiter::Parenthesis
                    && !found(name, true) => {}
            (_, _, TokenTree::Group(inside)) => scan(&inside.stream(), found),
            _ => {}
        }
    }
}

fn names(tokens: &TokenStream, in_reductions: bool) -> Vec<Ident> {
    let mut names = Vec::new();
    scan(tokens, &mut |name, is_reduction| {
        names.extend((!is_reduction).then(|| name.clone()));
        in_reductions
    });
    names
}

pub(super) fn outside_reductions(tokens: &TokenStream) -> Vec<Ident> {
    names(tokens, false)
}

pub(super) fn anywhere(tokens: &TokenStream) -> Vec<Ident> {
    names(tokens, true)
}

/// A name that a `reduction` takes as its own, but that seems meant to be kept: it matches nothing, beside
/// an axis that is plainly reduced, as `#i` does in `#sum(m[#i][#k] * x[#k])`.
fn stray_name(reduction: &TokenStream, around: &[Ident]) -> Option<Ident> {
    let own = Vec::from_iter(anywhere(reduction).into_iter().filter(|name| !around.contains(name)));
    let is_once = |name: &&Ident| own.iter().filter(|other| other == name).count() == 1;
    let has_range = any_token(reduction.clone(), &mut |token| match token {
        TokenTree::Group(brackets) if brackets.delimiter() == Delimiter::Bracket => {
            let inside = unwrapped(brackets.stream());
            !colons(&inside).is_empty() || dots(&inside).is_some()
        }
        _ => false,
    });
    own.iter()
        .find(is_once)
        .filter(|_| has_range || !own.iter().all(|name| is_once(&name)))
        .cloned()
}

pub(super) fn has_reduction(tokens: &TokenStream) -> bool {
    let mut found = false;
    scan(tokens, &mut |_, is_reduction| {
        found |= is_reduction;
        false
    });
    found
}

/// "`#a`, `#b` and `#c`"
pub(super) fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names: Vec<_> =
        names.into_iter().map(|name| format!("`#{}`", name.to_string())).collect();
    let mut seen = Vec::new();
    names.retain(|name| !seen.contains(name) && (seen.push(name.clone()), true).1);
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

impl Reader {
    /// Reads `#name`, or `#name(arguments)`.
    pub(super) fn mark(
        &mut self,
        hash: TokenTree,
        name: Ident,
        arguments: Option<TokenTree>,
    ) -> Result<Mark> {
        let written = quote!(#hash #name #arguments);
        let kind = match arguments {
            Some(TokenTree::Group(arguments)) => {
                if !REDUCTIONS.iter().any(|known| name == known) {
                    let message = format!(
                        "there is no reduction `#{name}`; there are {}",
                        listed(REDUCTIONS)
                    );
                    return Err(Error::new_spanned(quote!(#hash #name), message));
                }
                match anywhere(&arguments.stream()).iter().any(|name| self.around.contains(name)) {
                    true => self.open(&arguments)?,
                    false => Kind::Closed,
                }
            }
            _ => Kind::Name,
        };
        Ok(Mark { name, stray: stray_name(&written, &self.around), written, kind })
    }

    fn open(&mut self, arguments: &proc_macro2::Group) -> Result<Kind> {
        let tokens = unwrapped(arguments.stream());
        let (tokens, clauses) = self.split_clauses(&tokens)?;
        if tokens.is_empty()
            || separated(tokens, ',').len() > 1
                && !tokens.iter().any(|token| is_punct(Some(token), '|'))
        {
            let message = "a reduction takes one expression, as in `#sum(a[..])`; to reduce along some axes, name the others, as in `total[#r] = #sum(a[#r][..])`, and for the greater of two elements write `a[..].max(b[..])`";
            return Err(Error::new(arguments.span(), message));
        }
        if let Some(clause) = clauses.iter().find(|clause| self.around.contains(&clause.name)) {
            let message = format!(
                "`#{}` is used around this reduction too, so its range goes at the end of the statement",
                clause.name
            );
            return Err(Error::new_spanned(&clause.written, message));
        }
        let (around, outer) = (self.around.len(), self.clauses.len());
        self.around.extend(outside_reductions(&tokens.iter().cloned().collect()));
        self.clauses.extend(clauses.iter().cloned());
        let argument = self.expression(tokens);
        self.around.truncate(around);
        self.clauses.truncate(outer);
        Ok(Kind::Open(Box::new(argument?), clauses))
    }

    /// The reduction that `tokens` are, if they are nothing else.
    pub(super) fn whole_reduction(&mut self, tokens: &[TokenTree]) -> Result<Option<Mark>> {
        let tokens =
            if is_punct(tokens.last(), ';') { &tokens[..tokens.len() - 1] } else { tokens };
        match tokens {
            [hash, TokenTree::Ident(name), TokenTree::Group(arguments)]
                if is_punct(Some(hash), '#') && arguments.delimiter() == Delimiter::Parenthesis =>
            {
                let mark = self.mark(hash.clone(), name.clone(), Some(arguments.clone().into()))?;
                Ok(Some(Mark { kind: self.open(arguments)?, ..mark }))
            }
            _ => Ok(None),
        }
    }

    /// What comes before `for #i in …, #j in …`, and those ranges.
    pub(super) fn split_clauses<'t>(
        &mut self,
        tokens: &'t [TokenTree],
    ) -> Result<(&'t [TokenTree], Vec<Clause>)> {
        let is_for = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "for");
        let Some(at) =
            tokens.windows(2).position(|pair| is_for(&pair[0]) && is_punct(pair.get(1), '#'))
        else {
            return Ok((tokens, Vec::new()));
        };
        let (before, mut clauses) = (&tokens[..at], Vec::<Clause>::new());
        let rest = if is_punct(tokens.last(), ';') {
            &tokens[at..tokens.len() - 1]
        } else {
            &tokens[at..]
        };
        let used = anywhere(&before.iter().cloned().collect());
        for tokens in
            rest.split(is_for).flat_map(|rest| separated(rest, ',')).filter(|it| !it.is_empty())
        {
            let written: TokenStream = tokens.iter().cloned().collect();
            let fail = |message: String| Err(Error::new_spanned(&written, message));
            let (name, range) = match tokens {
                [hash, TokenTree::Ident(name), TokenTree::Ident(word), range @ ..]
                    if is_punct(Some(hash), '#') && word == "in" && !range.is_empty() =>
                {
                    (name.clone(), range)
                }
                _ => {
                    return fail(
                        "after `for` come ranges for names, as in `for #i in 1:^1, #j in 0:n`"
                            .into(),
                    );
                }
            };
            if !used.contains(&name) {
                let others = if used.is_empty() { "no name".into() } else { listed(&used) };
                return fail(format!(
                    "`#{name}` is given a range, but the statement uses {others}"
                ));
            } else if clauses.iter().any(|clause| clause.name == name) {
                return fail(format!("`#{name}` has a range already"));
            }
            let mut index = None;
            let range = match (
                self.read_subscript(&unwrapped(range.iter().cloned().collect()), &mut index)?,
                index,
            ) {
                (range @ (Subscript::Range(..) | Subscript::Held(..)), _) => range,
                // Only a range makes sense here, so one in a variable needs no `@`.
                (Subscript::Index(Bound::At(value)), Some(expr)) if value.literal.is_none() => {
                    Subscript::Held(self.ordinary(expr, true)?, None)
                }
                _ => return fail(format!("`#{name}` needs a range, such as `0:n`")),
            };
            if let Some(fault) = literal_fault(&range, 0) {
                return fail(fault.replace("axis 0", &format!("`#{name}`")));
            }
            clauses.push(Clause { name, range, written });
        }
        Ok((before, clauses))
    }

    /// `expr` as a sum of names times integers, plus integers.
    pub(super) fn terms(&self, expr: &Expr) -> Result<Vec<Term>> {
        let has_name = |expr: &Expr| self.has_name(expr.to_token_stream());
        let value = |expr: &Expr| self.value(expr, &Vec::from_iter(self.written(expr)));
        let negated = |terms: Vec<Term>| {
            terms.into_iter().map(|term| Term { negated: !term.negated, ..term }).collect()
        };
        if !has_name(expr) {
            return Ok(vec![Term { name: None, factors: vec![value(expr)?], negated: false }]);
        }
        match (bare(expr), self.marked(bare(expr))) {
            (_, Some(Mark { name, kind: Kind::Name, .. })) => {
                return Ok(vec![Term {
                    name: Some(name.clone()),
                    factors: Vec::new(),
                    negated: false,
                }]);
            }
            (Expr::Unary(unary), _) if matches!(unary.op, UnOp::Neg(_)) => {
                return self.terms(&unary.expr).map(negated);
            }
            (Expr::Binary(syn::ExprBinary { left, op, right, .. }), _) => match op {
                BinOp::Add(_) => return Ok([self.terms(left)?, self.terms(right)?].concat()),
                BinOp::Sub(_) => {
                    return Ok([self.terms(left)?, negated(self.terms(right)?)].concat());
                }
                BinOp::Mul(_) if has_name(left) != has_name(right) => {
                    let (sum, factor) = if has_name(left) { (left, right) } else { (right, left) };
                    let (mut terms, factor) = (self.terms(sum)?, value(factor)?);
                    if terms.len() > 1 && factor.purity == super::model::Purity::Effects {
                        let message = "this would be evaluated for each term of the sum, so bind it with `let` first";
                        return Err(Error::new_spanned(factor.tokens, message));
                    }
                    terms.iter_mut().for_each(|term| term.factors.push(factor.clone()));
                    return Ok(terms);
                }
                _ => {}
            },
            _ => {}
        }
        Err(Error::new_spanned(
            self.written(expr),
            "a subscript with names must be a sum of them times integers, such as `2 * #i + #k - 1`; for any \
             other index, store a list of them and write `a[list[#i]]`",
        ))
    }
}
