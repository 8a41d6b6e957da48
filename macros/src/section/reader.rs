//! Hides subscripts, names and reductions from syn, and finds them again in what it parsed.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Result};

use super::expansion::nested;
use super::model::{Clause, Context, ELLIPSIS, Mode, Place, Step, Subscript};
use super::names::{self, Mark};
use super::shape::{OUR_MACROS, bare, is_macro};
use super::split::{colons, separated};
use super::subscript::{bracketed, is_ellipsis, is_notation, literal_fault};
use super::tokens::{
    any_token, ends, ends_operand, generated, group, is_group, is_name, is_punct, spelling,
    unwrapped,
};

const SUBSCRIPT: &str = "__stridewise_subscript_";
const MARK: &str = "__stridewise_mark_";

pub(super) struct Hidden {
    pub brackets: Group,
    /// An error counts only if the brackets turn out to be a subscript.
    subscript: Result<Subscript>,
    /// What is between them, if that is one expression and no range.
    pub index: Option<Expr>,
}

/// An indexing expression with its subscript, or a field expression.
type Link<'e, 'r> = (&'e Expr, Option<&'r Hidden>);

pub(super) struct Reader {
    pub context: Context,
    /// The names that are used around what is being read, and the ranges that `for` gives.
    pub around: Vec<Ident>,
    pub clauses: Vec<Clause>,
    hidden: Vec<Hidden>,
    pub marks: Vec<Mark>,
}

fn binds_loosely(invisible: &Group) -> bool {
    use Expr::*;
    matches!(
        syn::parse2(invisible.stream()),
        Ok(Binary(_) | Unary(_) | Cast(_) | Reference(_) | Range(_) | Closure(_))
    )
}

/// Refuses `a(1:5)`.
fn refuse_fortran(before: &[TokenTree], parentheses: &Group) -> Result<()> {
    let inside: Vec<_> = parentheses.stream().into_iter().collect();
    let is_range = |axis: &&[TokenTree]| {
        let lone_colons = colons(axis).len();
        lone_colons > 0 && syn::parse2::<Expr>(axis.iter().cloned().collect()).is_err()
    };
    match before.last() {
        Some(TokenTree::Ident(name))
            if is_name(before.last())
                && !inside
                    .iter()
                    .any(|token| is_punct(Some(token), '|') || token.to_string() == "for")
                && separated(&inside, ',').iter().any(is_range)
                && !before.iter().any(|token| token.to_string() == "fn") =>
        {
            let ours = bracketed(&inside, false);
            let message = format!(
                "subscripts go in square brackets: write `{name}{ours}`, with `:=` for a bound that \
                 is included"
            );
            Err(Error::new(parentheses.span(), message))
        }
        _ => Ok(()),
    }
}

impl Reader {
    pub fn new(context: &Context) -> Self {
        let (around, clauses) = (Vec::new(), Vec::new());
        Self { context: context.clone(), around, clauses, hidden: Vec::new(), marks: Vec::new() }
    }

    /// Puts a placeholder in each pair of brackets that indexes something, and in place of each name.
    /// A reduction becomes a call of one.
    fn hide(
        &mut self,
        tokens: impl Iterator<Item = TokenTree>,
        in_macro: bool,
    ) -> Result<TokenStream> {
        let (mut done, mut tokens) = (Vec::<TokenTree>::new(), tokens.peekable());
        while let Some(token) = tokens.next() {
            let is_hash = is_punct(Some(&token), '#');
            if let Some(TokenTree::Ident(name)) =
                tokens.next_if(|next| is_hash && matches!(next, TokenTree::Ident(_)))
            {
                let arguments = tokens.next_if(|next| is_group(Some(next), Delimiter::Parenthesis));
                let mark = self.mark(token, name.clone(), arguments.clone())?;
                done.push(self.hide_mark(mark, &name).into());
                done.extend(
                    arguments
                        .map(|it| group(Delimiter::Parenthesis, TokenStream::new(), it.span())),
                );
                continue;
            }
            let TokenTree::Group(old) = &token else {
                done.push(token);
                continue;
            };
            let called = match &done[..] {
                [.., name, bang] if is_punct(Some(bang), '!') && is_name(Some(name)) => {
                    Some(name.to_string())
                }
                _ => None,
            };
            let inside = if called.as_deref().is_some_and(|name| OUR_MACROS.contains(&name)) {
                self.refuse_reused_name(old)?;
                done.push(token);
                continue;
            } else if old.delimiter() == Delimiter::Bracket && ends_operand(&done) {
                let (subscript, index) = self.subscript(old);
                let name = format!("{SUBSCRIPT}{}", self.hidden.len());
                self.hidden.push(Hidden { brackets: old.clone(), subscript, index });
                Ident::new(&name, old.span()).into_token_stream()
            } else {
                let inside = self.hide(old.stream().into_iter(), in_macro || called.is_some())?;
                if old.delimiter() == Delimiter::Parenthesis && !in_macro {
                    refuse_fortran(&done, old)?;
                }
                inside
            };
            done.push(group(old.delimiter(), inside, old.span()));
        }
        Ok(done.into_iter().collect())
    }

    /// The `input` of an inner call has axes of its own, which must not look like those around it.
    fn refuse_reused_name(&self, input: &Group) -> Result<()> {
        match names::anywhere(&input.stream()).into_iter().find(|name| self.around.contains(name)) {
            Some(name) => Err(Error::new(
                name.span(),
                format!(
                    "in a macro of its own this would be a new axis, not the `#{name}` around it; to reduce for each \
                     `#{name}`, leave the inner macro out, as in `a[#{name}] = #sum(m[#{name}][..])`, or else rename it"
                ),
            )),
            None => Ok(()),
        }
    }

    pub fn hide_mark(&mut self, mark: Mark, name: &Ident) -> Ident {
        self.marks.push(mark);
        Ident::new(&format!("{MARK}{}", self.marks.len() - 1), name.span())
    }

    fn find(&self, placeholder: &Ident) -> Option<&Hidden> {
        self.hidden.get(placeholder.to_string().strip_prefix(SUBSCRIPT)?.parse::<usize>().ok()?)
    }

    fn find_mark(&self, placeholder: &Ident) -> Option<&Mark> {
        self.marks.get(placeholder.to_string().strip_prefix(MARK)?.parse::<usize>().ok()?)
    }

    /// What `expr` stands for, if it is a name or a reduction.
    pub fn marked(&self, expr: &Expr) -> Option<&Mark> {
        let (path, is_called) = match expr {
            Expr::Call(call) => (&*call.func, true),
            _ => (expr, false),
        };
        let Expr::Path(path) = path else { return None };
        self.find_mark(path.path.get_ident()?).filter(|mark| mark.is_reduction() == is_called)
    }

    /// The subscript of `expr`, if it indexes something.
    pub fn brackets(&self, expr: &syn::ExprIndex) -> Option<&Hidden> {
        let Expr::Path(path) = &*expr.index else { return None };
        self.find(path.path.get_ident()?)
    }

    /// Whether `tokens` use a name of the loops around them.
    pub fn has_name(&self, tokens: TokenStream) -> bool {
        any_token(tokens, &mut |token| {
            let TokenTree::Ident(name) = token else { return false };
            let has_named_axis = |each: &Subscript| each.axes().iter().any(Option::is_some);
            self.find_mark(name).is_some_and(|mark| !mark.is_closed())
                || self
                    .find(name)
                    .is_some_and(|hidden| hidden.subscript.as_ref().is_ok_and(has_named_axis))
        })
    }

    /// Undoes [`hide`](Self::hide). If the result is to be compiled in that mode, a reduction becomes a
    /// call of the macro, and the rest of our notation is refused.
    fn restore(&self, tokens: TokenStream, compiled: Option<Mode>) -> Result<TokenStream> {
        const ORDINARY: &str =
            "this is inside ordinary Rust (a base, a bound, a closure or braces)";
        let (mut done, mut tokens) = (TokenStream::new(), tokens.into_iter());
        while let Some(token) = tokens.next() {
            let old = match token {
                TokenTree::Group(old) => old,
                TokenTree::Ident(name) if self.find_mark(&name).is_some() => {
                    let mark = self.find_mark(&name).expect("it was just found");
                    mark.is_reduction().then(|| tokens.next());
                    done.extend(match compiled {
                        None => mark.written.clone(),
                        Some(mode) if mark.is_closed() => self.with_clauses(mode, &mark.written),
                        Some(_) => {
                            let message = format!("{ORDINARY}, where the axes have no names");
                            return Err(Error::new_spanned(&mark.written, message));
                        }
                    });
                    continue;
                }
                token => {
                    done.extend([token]);
                    continue;
                }
            };
            let hidden = match (old.delimiter(), old.stream().into_iter().next()) {
                (Delimiter::Bracket, Some(TokenTree::Ident(name))) => self.find(&name),
                _ => None,
            };
            done.extend([match hidden {
                Some(Hidden { brackets, .. }) if compiled.is_none() || !is_notation(brackets) => {
                    brackets.clone().into()
                }
                Some(Hidden { brackets, .. }) if !names::anywhere(&brackets.stream()).is_empty() => {
                    let advice = "to loop over a second axis, reduce along it, as in `#sum(m[#i][..])`; otherwise \
                        bind the element outside, as in `match b[#i] { x => { f(); x + 5 } }`";
                    return Err(Error::new(brackets.span(), format!("{ORDINARY}, where the axes have no names; {advice}")));
                }
                Some(Hidden { brackets, .. }) => {
                    return Err(Error::new(
                        brackets.span(),
                        format!(
                            "{ORDINARY}; for its element, bind that outside, as in `match b[:] {{ x => {{ f(); x + 5 }} }}`, \
                             and for a view, write `section![b[:]]`"
                        ),
                    ));
                }
                // The compiler ignores an invisible group that a macro has rebuilt.
                None if compiled.is_some()
                    && old.delimiter() == Delimiter::None
                    && binds_loosely(&old) =>
                {
                    group(
                        Delimiter::Parenthesis,
                        self.restore(old.stream(), compiled)?,
                        generated(old.span()),
                    )
                }
                None => group(old.delimiter(), self.restore(old.stream(), compiled)?, old.span()),
            }]);
        }
        Ok(done)
    }

    /// A call of the macro on `written`, with the ranges of the names in it.
    pub fn with_clauses(&self, mode: Mode, written: &TokenStream) -> TokenStream {
        let used = names::anywhere(written);
        let clauses = self.clauses.iter().filter(|clause| used.contains(&clause.name));
        let clauses: Vec<_> = clauses.map(|clause| &clause.written).collect();
        let keyword = (!clauses.is_empty()).then(|| quote!(for));
        nested(&self.context, mode, quote!(#written #keyword #(#clauses),*), ends(written).0)
    }

    /// Parses `tokens` with their subscripts hidden.
    pub fn parse<T>(
        &mut self,
        tokens: &[TokenTree],
        parser: fn(ParseStream) -> Result<T>,
    ) -> Result<T> {
        parser.parse2(self.hide(tokens.iter().cloned(), false)?)
    }

    pub fn expression(&mut self, tokens: &[TokenTree]) -> Result<Expr> {
        self.parse(tokens, Expr::parse)
    }

    /// The base of `expr`, and the indexing and field expressions on it from the first `[` on.
    fn chain<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, Vec<Link<'e, '_>>)> {
        let (mut links, mut base, mut at) = (Vec::new(), None, expr);
        loop {
            at = match at {
                Expr::Index(index) => {
                    let Some(hidden) = self.brackets(index) else { break };
                    links.push((at, Some(hidden)));
                    base = Some((&*index.expr, links.len()));
                    &index.expr
                }
                Expr::Field(field) => {
                    links.push((at, None));
                    &field.base
                }
                _ => break,
            };
        }
        let (base, len) = base?;
        links.truncate(len);
        links.reverse();
        Some((base, links))
    }

    /// The base of `expr` and whether it has a range, if it is a base with subscripts and fields.
    pub fn indexed<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, bool)> {
        let (base, links) = self.chain(expr)?;
        Some((base, links.iter().filter_map(|link| link.1).any(Hidden::has_range)))
    }

    /// The base of `expr` and its indices, if it has no field and Rust could parse them all.
    pub fn plain_indices<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, Vec<Expr>)> {
        let (base, links) = self.chain(expr)?;
        let index = |link: &Link| {
            let hidden = link.1.filter(|hidden| !hidden.has_range())?;
            syn::parse2(hidden.brackets.stream()).ok()
        };
        Some((base, links.iter().map(index).collect::<Option<_>>()?))
    }

    /// Whether `expr` is one element that only our notation can spell, or has a faulty subscript.
    pub fn counts_from_end(&self, expr: &Expr) -> bool {
        self.chain(expr).is_some_and(|(_, links)| {
            let hidden = || links.iter().filter_map(|link| link.1);
            hidden().any(|hidden| hidden.subscript.is_err())
                || (hidden().any(|hidden| is_notation(&hidden.brackets))
                    && !hidden().any(Hidden::has_range))
        })
    }

    /// The one element of `place`. `in_line` is as for [`ordinary`](Self::ordinary).
    pub fn element(&self, place: &Place, in_line: bool) -> Expr {
        let (written, span) = (&place.written, ends(&place.written).0);
        let mode =
            if in_line && self.context.mode == Mode::Tries { Mode::Tries } else { Mode::Panics };
        let element = nested(&self.context, mode, quote!(@ #written), span);
        Expr::Verbatim(quote_spanned!(span=> (*#element)))
    }

    /// `expr` as the user wrote it.
    pub fn written(&self, expr: &Expr) -> TokenStream {
        self.restore(expr.to_token_stream(), None).unwrap_or_default()
    }

    /// Text that is equal for bases that are spelled alike.
    pub fn base_key(&self, base: &Expr) -> String {
        spelling(self.written(bare(base)))
    }

    /// `expr`, if it is a base with subscripts and fields.
    pub fn place(&self, expr: &Expr) -> Result<Option<Place>> {
        let Some((base, links)) = self.chain(expr) else { return Ok(None) };
        let (mut steps, mut axis, mut ellipsis) = (Vec::new(), 0, None);
        for link in links {
            match link {
                (Expr::Field(field), _) => steps.push(Step::Field(field.member.clone())),
                (_, Some(Hidden { brackets, subscript, .. })) => {
                    let subscript = subscript.clone()?;
                    if let Some(fault) = literal_fault(&subscript, axis) {
                        return Err(Error::new(brackets.span(), fault));
                    }
                    axis += subscript.width();
                    let is_rest = is_ellipsis(&unwrapped(brackets.stream()));
                    if is_rest && ellipsis.replace(steps.len()).is_some() {
                        return Err(Error::new(
                            brackets.span(),
                            "only one `[...]` can take the axes that are left",
                        ));
                    }
                    let step = Step::Subscript(Box::new(subscript), brackets.span());
                    steps.extend(vec![step; if is_rest { ELLIPSIS } else { 1 }]);
                }
                _ => {}
            }
        }
        let written = self.written(expr);
        let place = Place {
            base: self.ordinary(base.clone(), true)?,
            base_key: self.base_key(base),
            key: spelling(written.clone()),
            steps,
            ellipsis,
            written,
        };
        let lists = place.subscripts().filter(|each| each.is_list() && each.axes().contains(&None));
        if lists.count() > 1 {
            return Err(place.error(
                "two unnamed index lists could mean their pairs or every combination, so name their \
                 axes: `[i[#p]][j[#p]]` for the pairs, and `[i[#p]][j[#q]]` for every combination",
            ));
        }
        Ok(Some(place))
    }

    /// `expr`, if it is a place with a range in it.
    pub fn section(&self, expr: &Expr) -> Result<Option<Place>> {
        if let Some((_, true)) = self.indexed(expr) { self.place(expr) } else { Ok(None) }
    }

    /// Whether any of the brackets among `tokens` has a range.
    pub fn has_range(&self, tokens: TokenStream) -> bool {
        self.any_hidden(tokens, Hidden::has_range)
    }

    fn any_hidden(&self, tokens: TokenStream, test: fn(&Hidden) -> bool) -> bool {
        any_token(
            tokens,
            &mut |token| matches!(token, TokenTree::Ident(name) if self.find(name).is_some_and(test)),
        )
    }

    /// Lets `rewrite` change each argument of a macro that is an expression, if any has our notation or
    /// subscripts in it. Returns the arguments that are not.
    pub fn rewrite_arguments(
        &self,
        call: &mut syn::Macro,
        mut rewrite: impl FnMut(&mut Expr),
    ) -> Vec<TokenStream> {
        let is_ours = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if self.find(name).is_some() || self.find_mark(name).is_some());
        let mut others = Vec::new();
        if is_macro(call, &OUR_MACROS) || !any_token(call.tokens.clone(), &mut { is_ours }) {
            return others;
        }
        let tokens: Vec<_> = std::mem::take(&mut call.tokens).into_iter().collect();
        let mut at = 0;
        for argument in separated(&tokens, ';').into_iter().flat_map(|list| separated(list, ',')) {
            let mut written: TokenStream = argument.iter().cloned().collect();
            match syn::parse2::<Expr>(written.clone()) {
                Ok(mut expr) => {
                    let before = expr.to_token_stream().to_string();
                    rewrite(&mut expr);
                    // What has not changed keeps its very tokens, since it may not be meant as an expression.
                    if expr.to_token_stream().to_string() != before {
                        written = expr.into_token_stream();
                    }
                }
                Err(_) => others.push(written.clone()),
            }
            at += argument.len() + 1;
            call.tokens.extend(written.into_iter().chain(tokens.get(at - 1).cloned()));
        }
        others
    }

    /// `expr` as Rust that compiles, with each `a[^1]` and each reduction expanded. `in_line` says that
    /// it is not put in a closure, so a failed check can leave a `try_section!`.
    pub fn ordinary(&self, mut expr: Expr, in_line: bool) -> Result<TokenStream> {
        let mut visitor = Expander { reader: self, in_line, outcome: Ok(()) };
        visitor.visit_expr_mut(&mut expr);
        visitor.outcome?;
        self.restore(expr.into_token_stream(), Some(Mode::Panics))
    }
}

impl Hidden {
    /// A subscript that did not parse counts, so that its error is reported.
    pub fn has_range(&self) -> bool {
        self.subscript.as_ref().map_or(true, |subscript| !subscript.axes().is_empty())
    }
}

/// Expands the single elements that are written in our notation, and the reductions.
struct Expander<'r> {
    reader: &'r Reader,
    in_line: bool,
    outcome: Result<()>,
}

impl VisitMut for Expander<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (reader, in_line) = (self.reader, self.in_line);
        if let Some(mark) = reader.marked(expr).filter(|mark| in_line && mark.is_closed()) {
            *expr = Expr::Verbatim(reader.with_clauses(reader.context.mode, &mark.written));
        } else if !reader.counts_from_end(expr) {
            self.in_line &= !matches!(expr, Expr::Closure(_) | Expr::Async(_));
            visit_mut::visit_expr_mut(self, expr);
            self.in_line = in_line;
        } else {
            match reader.place(expr) {
                Ok(Some(place)) => *expr = reader.element(&place, in_line),
                Ok(None) => {}
                Err(error) => self.outcome = self.outcome.clone().and(Err(error)),
            }
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.reader.rewrite_arguments(call, |argument| self.visit_expr_mut(argument));
    }
}
