//! The checks that the compiler makes of a statement's constants.
//!
//! Those on literals go in an item of their own, which `cargo check` evaluates. A named constant may be
//! a generic one, which no inner item can use, so those go in an inline `const`, for `cargo build`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::checks::{INDEX, terms_of};
use super::domain::{Domain, Part};
use super::model::{Purity, Step, Stop, Subscript};
use super::spell;
use super::tokens::{code, variable};

/// A cursor that the checks use.
struct Cursor {
    variable: Ident,
    /// How many axes it has passed, and whether it has come to the entries of a list.
    axes: usize,
    is_list: bool,
}

#[derive(Default)]
pub(super) struct Foresight {
    cursors: Vec<Cursor>,
    all: TokenStream,
    literal: TokenStream,
    has_literals: bool,
    has_named_constants: bool,
}

impl Foresight {
    /// Lets the checks use the cursor of `part`.
    pub fn follow(&mut self, part: &Part) {
        let variable = part.variable("cursor");
        if !self.cursors.iter().any(|known| known.variable == variable) {
            let axes = part.place.subscripts().map(Subscript::width).sum();
            self.cursors.push(Cursor { variable, axes, is_list: part.is_list });
        }
    }

    /// Adds a statement that the checks after it need, and that cannot fail.
    pub fn prepare(&mut self, statement: TokenStream) {
        self.all.extend(statement.clone());
        self.literal.extend(statement);
    }

    pub fn check(&mut self, check: TokenStream, is_literal: bool) {
        self.literal.extend(is_literal.then(|| check.clone()));
        self.all.extend(check);
        self.has_literals |= is_literal;
        self.has_named_constants |= !is_literal;
    }

    /// The statements that make the checks. They come after the cursors.
    pub fn finish(self) -> TokenStream {
        let mut statements = if self.has_literals { self.in_an_item() } else { code!() };
        if self.has_named_constants {
            let (cursors, all) =
                (Vec::from_iter(self.cursors.iter().map(|it| &it.variable)), &self.all);
            statements.extend(code! {
                let _ = [(#(#cursors,)*), const {
                    #(let #cursors = __stridewise::Cursor::START;)*
                    #all
                    (#(#cursors,)*)
                }];
            });
        }
        statements
    }

    /// The runtime's `concrete` module says how this works.
    fn in_an_item(&self) -> TokenStream {
        let [mut generics, mut starts] = [code!(), code!()];
        let [mut types, mut values, mut tags] = [code!(()), code!(()), code!(())];
        for (number, Cursor { variable, axes, is_list }) in self.cursors.iter().enumerate() {
            let [entry, path] = ["Entry", "Path"]
                .map(|name| Ident::new(&format!("{name}{number}"), Span::mixed_site()));
            let (element, tag) = if *is_list {
                generics.extend(code!(#entry: __stridewise::Entry,));
                (code!(#entry), code!(__stridewise::Entries(0)))
            } else {
                (code!(()), code!(()))
            };
            let each_axis =
                (0..*axes).fold(code!(()), |before, _| code!((#before, __stridewise::Axis(0))));
            generics.extend(code!(#path: __stridewise::Axes,));
            starts.extend(code!(let #variable = __stridewise::Cursor::<#element, #path>::START;));
            types = code!((#types, __stridewise::Cursor<#element, #path>));
            (values, tags) = (code!((#values, #variable)), code!((#tags, (#tag, #each_axis))));
        }
        let checks = &self.literal;
        code!({
            struct Literals<T>(T);
            impl<#generics> Literals<#types> {
                const CHECKED: __stridewise::PhantomData<#types> = { #starts #checks __stridewise::PhantomData };
            }
            let Literals::CHECKED = __stridewise::Erased(#values, #tags, __stridewise::PhantomData, Literals::CHECKED).2;
        })
    }
}

impl Domain<'_> {
    /// The variable that holds what the compiler knows of this domain.
    pub fn foreseen(&self) -> Ident {
        variable("foresight", self.number, Span::mixed_site())
    }

    /// Has the compiler check what is constant in each part, unless it has checked just that.
    pub fn foresee(&self, foresight: &mut Foresight) {
        let mut seen = Vec::new();
        for part in &self.parts {
            let has_field = part.place.steps.iter().any(|step| matches!(step, Step::Field(_)));
            let (known, mut operands) = (self.foreseen(), self.operands_of(part));
            for (check, key, is_literal) in self.constant_checks(part) {
                let key = format!("{:?} {key}", (part.root, has_field.then_some(part.number)));
                if !seen.contains(&key) {
                    seen.push(key);
                    foresight.follow(part);
                    if let Some(operands) = operands.take() {
                        foresight.prepare(code!(#known.operands = #operands;));
                    }
                    foresight.check(check, is_literal);
                }
            }
        }
    }

    /// Each check of `part`, with a text that tells it from others, and whether it has only literals.
    fn constant_checks(&self, part: &Part) -> Vec<(TokenStream, String, bool)> {
        let (cursor, known, mut checks) = (part.variable("cursor"), self.foreseen(), Vec::new());
        for each in &part.subscripts {
            let (span, at) = (each.span, each.number);
            let axis = each.axes.first().map_or(INDEX, |&axis| axis as u8);
            let may_be_mask = part.is_list && part.axes().count() == 1 && axis != INDEX;
            let given = if may_be_mask {
                code!(__stridewise::Foresight::<0>::unless_mask(#cursor, #axis))
            } else {
                code!(#axis)
            };
            let uses =
                self.parts.iter().flat_map(Part::axes).filter(|&other| other == usize::from(axis));
            let mut add = |check: TokenStream, constants: &TokenStream, is_literal| {
                checks.push((check, format!("{at} {given} {constants}"), is_literal))
            };
            match each.subscript {
                all if spell::is_all(all) && uses.count() <= 1 => {}
                written @ (Subscript::Index(_) | Subscript::Range(..)) if written.is_constant() => {
                    let spelled = spell::subscript(written, span, &mut spell::value);
                    let check = quote_spanned!(span=> __stridewise::Foresight::subscript(#known, #cursor, #at, #given, #spelled););
                    add(check, &spelled, written.is_literal());
                }
                Subscript::Range(_, Stop::Count(count), _) if count.purity <= Purity::Constant => {
                    let spelled = spell::value(count);
                    let check = quote_spanned!(span=> __stridewise::Foresight::count(#known, #given, #spelled););
                    add(check, &spelled, count.is_literal());
                }
                sum @ Subscript::Sum(terms) if sum.is_constant() && !self.is_whole(each) => {
                    let terms = terms_of(terms, each, &mut spell::value);
                    let check = quote_spanned!(span=> __stridewise::Foresight::sum(#known, #cursor, #at, &#terms););
                    add(check, &terms, sum.is_literal());
                }
                _ => {}
            }
        }
        checks
    }
}
