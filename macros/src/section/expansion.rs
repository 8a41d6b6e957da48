//! The frame that every form shares: evaluate the subscripts and the scalars, borrow the bases, check.
//!
//! Every `unsafe` block rests on the checks before it, and holds no expression of the user's. A method
//! that takes a reference is called on one: otherwise a trait of the user's with a method of that name
//! could be found first.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Lifetime;

use super::foresight::Foresight;
use super::model::{Context, Mode, Place, Purity, Value};
use super::shape::is_plain_place;
use super::spell;
use super::tokens::{code, ends, group, variable};

impl Context {
    /// An `unsafe` block.
    pub fn trust(&self, code: TokenStream) -> TokenStream {
        let (keyword, block) = (&self.vouch, group(Delimiter::Brace, code, self.vouch.span()));
        quote!(#keyword #block)
    }
}

/// Where a failed check in a `try_section!` breaks to.
fn label() -> Lifetime {
    Lifetime::new("'__stridewise", Span::mixed_site())
}

fn or_break(result: &TokenStream, span: Span) -> TokenStream {
    let label = label();
    quote_spanned! {span=>
        match #result {
            __stridewise::Ok(__value) => __value,
            __stridewise::Err(__error) => break #label __stridewise::Err(__error),
        }
    }
}

/// The value of another call of the macro. It may be an argument of a user's macro, which must not be
/// handed an `unsafe` block that it could part from its checks.
pub(super) fn nested(context: &Context, mode: Mode, input: TokenStream, span: Span) -> TokenStream {
    let krate = &context.krate;
    match mode {
        Mode::Panics => quote_spanned!(span=> #krate::section![#input]),
        Mode::Shares => quote_spanned!(span=> #krate::par_section![#input]),
        Mode::Tries => {
            let value = or_break(&quote_spanned!(span=> #krate::try_section![#input]), span);
            quote_spanned!(span=> (#value))
        }
    }
}

struct Root<'a> {
    place: &'a Place,
    mutable: bool,
}

/// An expansion in the making.
pub(super) struct Expansion<'a> {
    pub context: &'a Context,
    roots: Vec<Root<'a>>,
    /// The spellings of the bases that are written to.
    written: Vec<&'a str>,
    /// How many parts and loops have been given a number for their variables.
    count: usize,
    /// The `let`s that evaluate run-time subscripts, before any base is borrowed.
    subscripts: Vec<TokenStream>,
    /// The statements that follow the borrows.
    pub checks: TokenStream,
    pub foresight: Foresight,
    /// Whether it may stand in a `const`.
    pub is_const: bool,
}

impl<'a> Expansion<'a> {
    pub fn new(context: &'a Context, written: impl IntoIterator<Item = &'a Place>) -> Self {
        Self {
            context,
            roots: Vec::new(),
            written: written.into_iter().map(|place| &*place.base_key).collect(),
            count: 0,
            subscripts: Vec::new(),
            checks: TokenStream::new(),
            foresight: Foresight::default(),
            is_const: false,
        }
    }

    pub fn next_number(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }

    /// The number of the root of `place`. Bases that are spelled alike share one if they are written to,
    /// or if evaluating them twice would be no different.
    pub fn root(&mut self, place: &'a Place) -> usize {
        let mutable = self.written.contains(&&*place.base_key);
        let is_shared =
            mutable || syn::parse2(place.base.clone()).is_ok_and(|base| is_plain_place(&base));
        let known =
            self.roots.iter().position(|root| is_shared && root.place.base_key == place.base_key);
        known.unwrap_or_else(|| {
            self.roots.push(Root { place, mutable });
            self.roots.len() - 1
        })
    }

    /// The root that `place` would share, if any.
    pub fn shared_root(&mut self, place: &'a Place) -> Option<usize> {
        let count = self.roots.len();
        let root = self.root(place);
        self.roots.truncate(count);
        (root < count).then_some(root)
    }

    pub fn is_written(&self, root: usize) -> bool {
        self.roots[root].mutable
    }

    /// A variable that holds `value`, which is evaluated before any base is borrowed.
    pub fn first(&mut self, value: &TokenStream, span: Span) -> TokenStream {
        let name = variable("bound", self.subscripts.len(), span);
        self.subscripts.push(quote_spanned!(span=> let #name = #value;));
        name.into_token_stream()
    }

    /// An integer of a subscript.
    pub fn integer(&mut self, value: &Value) -> TokenStream {
        match value.purity {
            Purity::Literal => spell::value(value),
            _ => self.first(&spell::value(value), super::tokens::generated(value.span)),
        }
    }

    /// The value of `result`, or else the panic or the early exit.
    pub fn unwrap(&self, result: &TokenStream, span: Span) -> TokenStream {
        match self.context.mode {
            Mode::Tries => or_break(result, span),
            _ if self.is_const => quote_spanned!(span=> __stridewise::copy_or_panic(#result)),
            _ => quote_spanned!(span=> __stridewise::or_panic(#result)),
        }
    }

    /// The same, with an error that names those `operands`.
    pub fn unwrap_in(
        &self,
        operands: Option<TokenStream>,
        result: &TokenStream,
        span: Span,
    ) -> TokenStream {
        match (operands, self.context.mode) {
            (None, _) => self.unwrap(result, span),
            (Some(operands), Mode::Tries) => {
                or_break(&quote_spanned!(span=> __stridewise::within(#result, #operands)), span)
            }
            (Some(operands), _) => {
                quote_spanned!(span=> __stridewise::or_panic_in(#result, #operands))
            }
        }
    }

    /// The same, for a call that is `unsafe`.
    pub fn unwrap_trusted(&self, call: TokenStream, span: Span) -> TokenStream {
        let call = self.context.trust(call);
        self.unwrap(&quote_spanned!(span=> (#call)), span)
    }

    /// Adds a check that gives `Result<(), Error>`.
    pub fn check(&mut self, result: &TokenStream, span: Span) {
        let check = self.unwrap(result, span);
        self.checks.extend(quote_spanned!(span=> #check;));
    }

    /// The whole expression, which ends in `result`. It is made of `match`es, so that the temporaries in
    /// `scalars` and in the bases live as long as they would outside the macro.
    pub fn finish(self, scalars: &[TokenStream], result: &TokenStream) -> TokenStream {
        let Self {
            context: Context { krate, mode, .. }, roots, subscripts, checks, foresight, ..
        } = self;
        let span = Span::mixed_site();
        let traits = [(false, "Borrow"), (true, "BorrowMut")]
            .into_iter()
            .filter(|(mutable, _)| roots.iter().any(|root| root.mutable == *mutable))
            .map(|(_, name)| Ident::new(name, span));
        let borrows = roots.iter().map(|Root { place, mutable }| {
            let (base, span) = (&place.base, ends(&place.base).1);
            let method =
                Ident::new(if *mutable { "stridewise_root_mut" } else { "stridewise_root" }, span);
            quote_spanned!(span=> __stridewise::Borrowed::<_, #mutable>::open(#base.#method()))
        });
        let foresight = foresight.finish();
        let names = (0..roots.len()).map(|number| variable("root", number, span));
        let inner =
            code!(match (#(#borrows,)*) { (#(ref #names,)*) => { #checks #foresight #result } });
        let all = scalars.iter().enumerate().rev().fold(inner, |inner, (number, scalar)| {
            let name = variable("scalar", number, span);
            code!(match (#scalar,) { (#name,) => #inner })
        });
        let block = code!({
            use #krate::__private::{self as __stridewise #(, #traits as _)*};
            #(#subscripts)*
            #all
        });
        let label = label();
        if *mode == Mode::Tries {
            code!({ #label: { #krate::__private::Tried::Ok(#block) } })
        } else {
            block
        }
    }
}
