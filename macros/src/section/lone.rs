//! Which single elements of a statement, such as `a[i][j]`, are read through the notation.
//!
//! Only the tokens can decide, and `a[i]` may as well index a map. So the base must be one that the
//! statement also takes a part of, and no subscript may look like anything but an integer.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Result};

use super::model::{Place, Step, Subscript};
use super::reader::Reader;
use super::shape::{bare, is_compound_assignment};
use super::slices::{is_opaque, is_slice_method};

/// Expands the elements in `scalar` that lie in the base of one of `parts`.
pub(super) fn expand(
    reader: &Reader,
    parts: &[Place],
    scalar: &mut Expr,
    in_line: bool,
) -> Result<()> {
    let mut visitor = Lone { reader, parts, in_line, outcome: Ok(()) };
    visitor.visit_expr_mut(scalar);
    visitor.outcome
}

/// The most subscripts that `part`, or an index list in it, applies straight to that base.
fn depth(part: &Place, base_key: &str) -> usize {
    let leading = part.steps.iter().take_while(|step| matches!(step, Step::Subscript(..)));
    let own = if part.base_key == base_key { leading.count() } else { 0 };
    part.subscripts().fold(own, |most, subscript| match subscript {
        Subscript::List(list) => most.max(depth(list, base_key)),
        _ => most,
    })
}

struct Lone<'a> {
    reader: &'a Reader,
    parts: &'a [Place],
    in_line: bool,
    outcome: Result<()>,
}

impl Lone<'_> {
    /// `expr`, if it is such an element. `as_slice` says that it is used as a slice could be.
    fn element(&self, expr: &Expr, as_slice: bool) -> Result<Option<Place>> {
        let Some((base, indices)) = self.reader.plain_indices(expr) else { return Ok(None) };
        let base_key = self.reader.base_key(base);
        let depth = self.parts.iter().map(|part| depth(part, &base_key)).max().unwrap_or(0);
        // A name may hold a range, or all the indices of a section.
        let in_doubt = as_slice || indices.len() < depth;
        let is_integer = |index: &Expr| match bare(index) {
            Expr::Array(_) | Expr::Repeat(_) | Expr::Tuple(_) | Expr::Struct(_) => false,
            Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) => true,
            _ => !in_doubt,
        };
        if indices.len() <= depth && indices.iter().all(is_integer) {
            self.reader.place(expr)
        } else {
            Ok(None)
        }
    }

    fn visit(&mut self, expr: &mut Expr, as_slice: bool) {
        match self.element(expr, as_slice) {
            Ok(Some(place)) => *expr = self.reader.element(&place, self.in_line),
            Ok(None) => self.descend(expr, as_slice),
            Err(error) => self.outcome = self.outcome.clone().and(Err(error)),
        }
    }

    fn descend(&mut self, expr: &mut Expr, as_slice: bool) {
        match expr {
            _ if is_opaque(expr) || self.reader.counts_from_end(expr) => {}
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => {}
            Expr::Paren(inner) => self.visit(&mut inner.expr, as_slice),
            Expr::Group(inner) => self.visit(&mut inner.expr, as_slice),
            Expr::Index(index) => self.visit(&mut index.expr, true),
            // The notation would lend the element only to be read.
            Expr::Reference(reference) if reference.mutability.is_some() => {}
            Expr::Assign(_) | Expr::RawAddr(_) => {}
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {}
            Expr::Reference(reference) => self.visit(&mut reference.expr, true),
            Expr::MethodCall(call) => {
                let as_slice = is_slice_method(&call.method);
                self.visit(&mut call.receiver, as_slice);
                call.args.iter_mut().for_each(|argument| self.visit(argument, false));
            }
            Expr::If(branch) => {
                visit_mut::visit_expr_if_mut(self, branch);
                if let Some(Expr::Block(last)) = branch.else_branch.as_mut().map(|(_, e)| &mut **e)
                {
                    self.visit_block_mut(&mut last.block);
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

impl VisitMut for Lone<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.visit(expr, false);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.reader.rewrite_arguments(call, |argument| self.visit(argument, true));
    }
}
