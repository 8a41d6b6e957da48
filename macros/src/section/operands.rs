//! Takes an expression apart into operands, scalars and the rest.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Error, Expr, Pat, Result, Stmt, Token};

use super::model::{Formula, Operand, Place, Reduction, Statement, Target};
use super::names::{Kind, Mark};
use super::reader::Reader;
use super::scalars::{Timing, Usage, changed_by};
use super::shape::{self, bare, is_comparison, is_macro, variable_of};
use super::slices;
use super::tokens::{any_token, code, ends, is_lower_case, variable};

/// The standard macros that borrow each argument.
const FORMATTING: [&str; 9] = [
    "format",
    "format_args",
    "write",
    "writeln",
    "print",
    "println",
    "eprint",
    "eprintln",
    "panic",
];

/// A condition under which something is reached. It wraps a `bool`, which it makes false otherwise.
pub(super) type Guard = Box<dyn Fn(TokenStream) -> TokenStream>;

pub(super) struct Splitter<'a> {
    pub reader: &'a Reader,
    /// Every section in the statement, and those that it assigns to.
    pub parts: &'a [Place],
    pub written: &'a [Target],
    /// Whether the elements are visited in order, so that the expression may change a variable.
    pub in_order: bool,
    /// The variables that the expression binds, and the others that it may change.
    pub bound: Vec<String>,
    pub changed: Vec<String>,
    pub timing: Timing,
    pub guards: Vec<Guard>,
    /// How many of the expression's own loops and labelled blocks are around this point.
    loops: usize,
    pub statement: Statement,
    outcome: Result<()>,
}

/// An assignment, or some in the branches of a condition.
pub(super) fn assignment(reader: &Reader, expr: &Expr) -> Result<Statement> {
    split(reader, expr, false, |splitter, expr| {
        splitter.statement.is_conditional = shape::assignment(expr).is_none();
        splitter.assignments(expr);
    })
}

pub(super) fn iteration(reader: &Reader, expr: &Expr) -> Result<Statement> {
    split(reader, expr, true, |splitter, expr| splitter.operand(expr, Usage::Value))
}

pub(super) fn reduction(reader: &Reader, mark: &Mark) -> Result<Statement> {
    split(reader, &Expr::Verbatim(TokenStream::new()), false, |splitter, expr| {
        let outcome = splitter.reduction(mark, expr);
        splitter.note(outcome);
    })
}

fn split(
    reader: &Reader,
    expr: &Expr,
    in_order: bool,
    walk: impl Fn(&mut Splitter, &mut Expr),
) -> Result<Statement> {
    let among = |parts: &[Place], written: &[Target]| {
        let mut expr = bare(expr).clone();
        let mut splitter = Splitter {
            reader,
            parts,
            written,
            in_order,
            bound: Vec::new(),
            changed: changed_by(reader, &expr),
            timing: Timing::Before,
            guards: Vec::new(),
            loops: 0,
            statement: Statement { clauses: reader.clauses.clone(), ..Statement::default() },
            outcome: Ok(()),
        };
        walk(&mut splitter, &mut expr);
        splitter.outcome.clone()?;
        splitter.statement.formula.value = splitter.finish(expr)?;
        Ok::<_, Error>(splitter.statement)
    };
    // How a scalar is read depends on the parts, even on those that come after it.
    let first = among(&[], &[])?;
    let targets = first.targets.iter().map(|target| &target.place);
    among(
        &first.formula.places().into_iter().chain(targets).cloned().collect::<Vec<_>>(),
        &first.targets,
    )
}

impl Splitter<'_> {
    pub(super) fn note(&mut self, outcome: Result<()>) {
        self.outcome = self.outcome.clone().and(outcome);
    }

    fn finish(&self, expr: Expr) -> Result<TokenStream> {
        slices::refuse_doubtful(self.reader, &expr, &[])?;
        self.reader.ordinary(expr, false)
    }

    /// Whether it mentions one of those variables, perhaps in a format string.
    pub(super) fn mentions(&self, expr: &Expr, variables: &[String]) -> bool {
        let mut after_dot = false;
        let mut names_one = |token: &TokenTree| {
            let text =
                if let TokenTree::Group(_) = token { String::new() } else { token.to_string() };
            let is_field = std::mem::replace(&mut after_dot, text == ".");
            after_dot &= !is_field;
            variables.iter().any(|name| match token {
                TokenTree::Literal(_) => {
                    ["}", ":"].iter().any(|end| text.contains(&format!("{{{name}{end}")))
                }
                _ => !is_field && text == *name,
            })
        };
        !variables.is_empty() && any_token(self.reader.written(expr), &mut names_one)
    }

    /// Whether it differs between elements for any reason but a section.
    fn varies(&self, expr: &Expr) -> bool {
        self.mentions(expr, &self.bound)
            || self.mentions(expr, &self.changed)
            || self.reader.has_name(expr.to_token_stream())
    }

    pub(super) fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let len = self.bound.len();
        walk(self);
        self.bound.truncate(len);
    }

    /// Walks something that is evaluated no earlier than `timing` says.
    pub(super) fn no_earlier(&mut self, timing: Timing, walk: impl FnOnce(&mut Self)) {
        let outer = self.timing;
        self.timing = outer.max(timing);
        walk(self);
        self.timing = outer;
    }

    /// Walks a branch. Its guard is left out unless it `stands_alone`, which only makes it hold more often.
    pub(super) fn guarded(
        &mut self,
        stands_alone: bool,
        guard: impl Fn(TokenStream) -> TokenStream + 'static,
        walk: impl FnOnce(&mut Self),
    ) {
        let depth = self.guards.len();
        self.guards.extend(stands_alone.then(|| Box::new(guard) as Guard));
        self.no_earlier(Timing::OnFirstUse, walk);
        self.guards.truncate(depth);
    }

    pub(super) fn operand(&mut self, expr: &mut Expr, usage: Usage) {
        let reader = self.reader;
        let outcome = match (&*expr, reader.marked(expr)) {
            (Expr::Break(_) | Expr::Continue(_), _) if self.loops > 0 => {
                self.per_element(expr, usage)
            }
            (Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _) => {
                Err(cannot_leave(reader, expr))
            }
            (_, Some(Mark { name, kind: Kind::Name, written, .. })) => {
                *expr = self.add(Operand::Name(name.clone()), written);
                Ok(())
            }
            (_, Some(mark @ Mark { kind: Kind::Open(..), .. })) => self.reduction(mark, expr),
            _ if self.is_section(expr) => self.section(expr, usage == Usage::Borrowed),
            _ if matches!(expr, Expr::Let(_))
                || slices::is_element_wise(reader, expr)
                || self.varies(expr) =>
            {
                self.per_element(expr, usage)
            }
            _ => self.scalar(expr, usage),
        };
        self.note(outcome);
    }

    /// The variable for the next operand, spanned so that an error underlines what was `written`.
    fn add(&mut self, operand: Operand, written: &TokenStream) -> Expr {
        let ((first, last), operands) = (ends(written), &mut self.statement.formula.operands);
        let element = variable("element", operands.len(), last);
        let inner = match &operand {
            Operand::Part(..) => {
                let star = quote_spanned!(first=> *);
                quote!(#star #element)
            }
            Operand::Reduction(reduction) if reduction.in_body => {
                quote_spanned!(first=> #element())
            }
            _ => element.into_token_stream(),
        };
        operands.push(operand);
        Expr::Verbatim(quote_spanned!(first=> (#inner)))
    }

    fn section(&mut self, expr: &mut Expr, is_borrowed: bool) -> Result<()> {
        if let Some(place) = self.place(expr)? {
            let written = place.written.clone();
            *expr = self.add(Operand::Part(place, is_borrowed), &written);
        }
        Ok(())
    }

    pub(super) fn place(&self, expr: &Expr) -> Result<Option<Place>> {
        match self.reader.place(expr)? {
            Some(place) if self.mentions(expr, &self.bound) => Err(place.error(
                "subscripts are evaluated once, before the loop, so they cannot use a variable of \
                 the expression itself",
            )),
            place => Ok(place),
        }
    }

    /// A reduction is a loop of its own, with a formula of its own.
    fn reduction(&mut self, mark: &Mark, expr: &mut Expr) -> Result<()> {
        let Kind::Open(argument, clauses) = &mark.kind else { return Ok(()) };
        if self.mentions(argument, &self.bound) {
            let message = "a reduction is computed apart from the expression around it, so it cannot use a variable that the expression binds";
            return Err(Error::new_spanned(&mark.written, message));
        }
        let (in_body, mut argument) =
            (self.in_order || self.timing > Timing::Before, bare(argument).clone());
        let outer = std::mem::take(&mut self.statement.formula);
        let (in_order, guards) =
            (std::mem::replace(&mut self.in_order, false), std::mem::take(&mut self.guards));
        self.changed.extend(changed_by(self.reader, &argument));
        // What is inside a reduction that a body computes must be computed by its body too.
        self.no_earlier(if in_body { Timing::OnFirstUse } else { Timing::Before }, |this| {
            this.operand(&mut argument, Usage::Value)
        });
        (self.in_order, self.guards) = (in_order, guards);
        let formula = Formula {
            value: self.finish(argument)?,
            ..std::mem::replace(&mut self.statement.formula, outer)
        };
        let (operation, written) = (mark.name.clone(), mark.written.clone());
        let reduction =
            Reduction { operation, formula, clauses: clauses.clone(), in_body, written };
        *expr = self.add(Operand::Reduction(Box::new(reduction)), &mark.written);
        Ok(())
    }

    pub(super) fn varies_but_by_name(&self, expr: &Expr) -> bool {
        self.mentions(expr, &self.bound) || self.mentions(expr, &self.changed)
    }

    pub(super) fn per_element(&mut self, expr: &mut Expr, usage: Usage) -> Result<()> {
        match expr {
            Expr::Try(_) | Expr::Await(_) => return Err(cannot_leave(self.reader, expr)),
            Expr::Paren(inner) => self.operand(&mut inner.expr, usage),
            Expr::Group(inner) => self.operand(&mut inner.expr, usage),
            Expr::Assign(_) => self.inner_assignment(expr)?,
            Expr::Binary(binary) if shape::is_compound_assignment(&binary.op) => {
                self.inner_assignment(expr)?
            }
            Expr::Binary(syn::ExprBinary {
                left,
                op: op @ (BinOp::And(_) | BinOp::Or(_)),
                right,
                ..
            }) => {
                let alone = !self.varies_but_by_name(left);
                self.operand(left, Usage::Value);
                keep_edition(left);
                let (left, negation) = (left.clone(), matches!(op, BinOp::Or(_)).then(|| code!(!)));
                let guard = move |inner| match &negation {
                    Some(not) => code!(#not(#left) && #inner),
                    None => code!(if #left { #inner } else { false }),
                };
                self.guarded(alone, guard, |this| this.operand(right, Usage::Value));
                keep_edition(right);
            }
            Expr::Binary(binary) => {
                let usage = if is_comparison(&binary.op) { Usage::Place } else { Usage::Value };
                self.operand(&mut binary.left, usage);
                self.operand(&mut binary.right, usage);
            }
            Expr::Call(call) => {
                self.operand(&mut call.func, Usage::Place);
                call.args.iter_mut().for_each(|argument| self.operand(argument, Usage::Argument));
            }
            Expr::MethodCall(call) => {
                self.operand(&mut call.receiver, Usage::Place);
                if let Expr::Verbatim(receiver) = &mut *call.receiver {
                    *receiver = as_users_own(receiver, call.method.span());
                }
                call.args.iter_mut().for_each(|argument| self.operand(argument, Usage::Argument));
            }
            Expr::Field(field) => self.operand(&mut field.base, usage.max(Usage::Place)),
            Expr::Reference(syn::ExprReference { mutability, expr: inner, .. }) => {
                if mutability.is_some() {
                    if let Some(place) = self.outer_section(inner)? {
                        return Err(place.error(
                            "an expression only reads its sections; to change each element, loop over a \
                             mutable view: `for x in section![mut a[..]] { set(x) }`",
                        ));
                    }
                    self.refuse_change(inner)?;
                }
                self.operand(inner, Usage::Borrowed);
            }
            Expr::RawAddr(address) => self.operand(&mut address.expr, Usage::Borrowed),
            Expr::Index(index) => {
                let inside = self.reader.brackets(index).and_then(|hidden| hidden.index.clone());
                self.operand(&mut index.expr, usage.max(Usage::Place));
                if let Some(mut inside) = inside {
                    self.operand(&mut inside, Usage::Argument);
                    *index.index = inside;
                }
            }
            Expr::Let(binding) => {
                self.operand(&mut binding.expr, Usage::Place);
                self.visit_pat_mut(&mut binding.pat);
            }
            Expr::If(branch) => self.condition(branch, Self::visit_block_mut, Self::branch),
            Expr::Match(choice) => self.choice(choice, Self::branch),
            Expr::Macro(call) if is_macro(&call.mac, &["matches"]) => {
                *expr = matches_as_match(&call.mac)?;
                self.per_element(expr, usage)?;
            }
            Expr::Repeat(repeat) => self.operand(&mut repeat.expr, Usage::Value),
            // An operand stays inside the block that makes it legal.
            Expr::Unsafe(block) => {
                self.no_earlier(Timing::OnFirstUse, |this| this.visit_block_mut(&mut block.block))
            }
            Expr::ForLoop(each) => {
                self.operand(&mut each.expr, Usage::Argument);
                self.repeated(|this| {
                    this.visit_pat_mut(&mut each.pat);
                    this.visit_block_mut(&mut each.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) => {
                self.repeated(|this| visit_mut::visit_expr_mut(this, expr))
            }
            Expr::Block(block) if block.label.is_some() => {
                self.repeated(|this| this.visit_block_mut(&mut block.block))
            }
            Expr::Block(block) => self.visit_block_mut(&mut block.block),
            _ if slices::is_opaque(expr) => {
                slices::refuse_doubtful(self.reader, expr, &self.bound)?;
                Names(self).visit_expr_mut(expr);
                *expr = Expr::Verbatim(self.reader.ordinary(expr.clone(), false)?);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        Ok(())
    }

    /// Walks the inside of a loop, where everything runs as often as it is reached.
    fn repeated(&mut self, walk: impl FnOnce(&mut Self)) {
        self.loops += 1;
        self.scoped(|this| this.no_earlier(Timing::EachTime, walk));
        self.loops -= 1;
    }

    /// Whether it is a section of something that the expression did not bind itself.
    fn is_section(&self, expr: &Expr) -> bool {
        matches!(self.reader.indexed(expr), Some((base, true)) if !self.mentions(base, &self.bound) && !self.reader.has_name(base.to_token_stream()))
    }

    fn outer_section(&self, expr: &Expr) -> Result<Option<Place>> {
        if self.is_section(bare(expr)) { self.reader.place(bare(expr)) } else { Ok(None) }
    }

    /// The braces of a branch do not make it ordinary Rust.
    fn branch(&mut self, body: &mut Expr) {
        match body {
            Expr::Block(body) if body.label.is_none() => self.visit_block_mut(&mut body.block),
            _ => self.operand(body, Usage::Value),
        }
    }

    fn inner_assignment(&mut self, expr: &mut Expr) -> Result<()> {
        let Some((left, _, right)) = shape::assignment(expr) else { return Ok(()) };
        if let Some(place) = self.outer_section(left)? {
            return Err(place.error(
                "a section is assigned by the whole statement, or by all of a branch of it, as in \
                 `if a[..] > 0 { b[..] = 0 }`; several at once are a tuple: `(a[..], b[..]) = (1, 1)`",
            ));
        }
        self.refuse_change(left)?;
        if matches!(left, Expr::Index(_)) {
            self.no_earlier(Timing::EachTime, |this| this.operand(left, Usage::Place));
        }
        self.operand(right, Usage::Value);
        Ok(())
    }

    /// Refuses to change `place`, unless the elements come in order or the expression bound it.
    pub(super) fn refuse_change(&self, place: &Expr) -> Result<()> {
        match variable_of(place) {
            Some(name) if !self.in_order && !self.bound.contains(&name.to_string()) => {
                Err(Error::new_spanned(
                    self.reader.written(place),
                    format!(
                        "a statement is a formula, whose elements are computed in any order, so it cannot change `{name}`; \
                     write the loop: `for (y, x) in section![mut b[..]].into_iter().zip(section![a[..]]) {{ … }}`"
                    ),
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Replaces the names inside a closure.
struct Names<'s, 'a>(&'s mut Splitter<'a>);

impl VisitMut for Names<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.0.reader.marked(expr) {
            Some(Mark { kind: Kind::Name, .. }) => self.0.operand(expr, Usage::Value),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.0.reader.rewrite_arguments(call, |argument| self.visit_expr_mut(argument));
    }
}

/// A chain of `let`s is allowed by the edition of its tokens, so a value of ours must look like the user's.
pub(super) fn keep_edition(link: &mut Expr) {
    if let Expr::Let(syn::ExprLet { let_token, expr, .. }) = link {
        if let Expr::Verbatim(value) = &mut **expr {
            *value = quote_spanned!(let_token.span=> *::core::convert::identity(&#value));
        }
    }
}

fn matches_as_match(call: &syn::Macro) -> Result<Expr> {
    let arguments = |input: ParseStream| {
        let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input
            .parse::<Option<Token![if]>>()?
            .map(|word| input.parse::<Expr>().map(|guard| quote!(#word #guard)));
        let guard = guard.transpose()?;
        input.parse::<Option<Token![,]>>()?;
        syn::parse2(code!(match (#value) { #pattern #guard => true, _ => false }))
    };
    arguments.parse2(call.tokens.clone())
}

/// Gives a generated receiver's parentheses the hygiene of the user's `method`, so that an error
/// about the call underlines all of it.
fn as_users_own(receiver: &TokenStream, method: Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        if let TokenTree::Group(_) = token {
            token.set_span(token.span().resolved_at(method));
        }
        token
    };
    receiver.clone().into_iter().map(respan).collect()
}

pub(super) fn cannot_leave(reader: &Reader, expr: &Expr) -> Error {
    Error::new_spanned(
        reader.written(expr),
        "an element cannot leave the loop with `?`, `.await`, `return`, `break` or `continue`; \
         iterate over the expression instead",
    )
}

impl VisitMut for Splitter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.operand(expr, Usage::Value);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.bound.extend(is_lower_case(&pattern.ident).then(|| pattern.ident.to_string()));
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        let was_variable = matches!(field.expr, Expr::Path(_));
        self.operand(&mut field.expr, Usage::Value);
        // The shorthand `Point { x }` would go on naming the user's variable.
        if was_variable && matches!(field.expr, Expr::Verbatim(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let (reader, changed) = (self.reader, self.changed.len());
        let (formats, is_vec) = (is_macro(call, &FORMATTING), is_macro(call, &["vec"]));
        if !formats && !is_vec {
            // It may bind any name that it is given outside a call, or take that argument as a pattern.
            let mut names = Vec::<Ident>::new();
            let mut collect = |tokens: TokenStream| {
                any_token(tokens, &mut |token| {
                    names.extend(if let TokenTree::Ident(name) = token {
                        Some(name.clone())
                    } else {
                        None
                    });
                    false
                });
            };
            let mut plain = Vec::new();
            let others = reader.rewrite_arguments(&mut call.clone(), |argument| {
                let argument =
                    if let Expr::Assign(named) = argument { &*named.left } else { argument };
                plain.extend(
                    super::scalars::could_be_a_pattern(argument)
                        .then(|| argument.to_token_stream()),
                );
            });
            others.into_iter().chain(plain).for_each(&mut collect);
            self.changed
                .extend(names.iter().filter(|name| is_lower_case(name)).map(Ident::to_string));
        }
        // Another macro may not evaluate an argument at all.
        let timing = if formats || is_vec { Timing::Before } else { Timing::OnFirstUse };
        let usage = if formats { Usage::Place } else { Usage::Argument };
        self.no_earlier(timing, |this| {
            reader.rewrite_arguments(call, |argument| match argument {
                Expr::Assign(named) if matches!(*named.left, Expr::Path(_)) => {
                    this.operand(&mut named.right, usage)
                }
                _ => this.operand(argument, usage),
            });
        });
        self.changed.truncate(changed);
    }

    /// A statement is not an operand: it runs for each element that reaches it.
    fn visit_block_mut(&mut self, block: &mut Block) {
        let count = block.stmts.len();
        self.scoped(|this| {
            for (number, statement) in (1..).zip(&mut block.stmts) {
                match statement {
                    Stmt::Expr(value, None) if number == count => this.operand(value, Usage::Value),
                    Stmt::Item(_) => {}
                    _ => this.no_earlier(Timing::EachTime, |this| match statement {
                        Stmt::Local(local) => {
                            if let Some(init) = &mut local.init {
                                this.operand(&mut init.expr, Usage::Value);
                                init.diverge
                                    .iter_mut()
                                    .for_each(|(_, otherwise)| this.branch(otherwise));
                            }
                            this.visit_pat_mut(&mut local.pat);
                        }
                        Stmt::Expr(expr @ Expr::Block(_), _) => {
                            let outcome = this.per_element(expr, Usage::Value);
                            this.note(outcome);
                        }
                        _ => this.visit_stmt_mut(statement),
                    }),
                }
            }
        });
    }
}
