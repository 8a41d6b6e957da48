//! A copy of a layout that owns its children and lists.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::panic::{RefUnwindSafe, UnwindSafe};

use crate::describe::{Kind, Layout};

/// Whatever can be kept without a plan losing an auto trait.
trait Storage: Send + Sync + UnwindSafe + RefUnwindSafe + 'static {}

impl<T: Send + Sync + UnwindSafe + RefUnwindSafe + 'static> Storage for T {}

/// A layout, and the storage that it borrows from.
pub(super) struct OwnedLayout {
    /// Really borrows from `storage`, so it is only ever lent for as long as that lasts.
    root: Layout<'static>,
    _storage: Vec<Box<dyn Storage>>,
}

impl OwnedLayout {
    pub(super) fn copy_of(layout: &Layout<'_>) -> Self {
        let mut copier = Copier { storage: Vec::new(), seen: BTreeMap::new() };
        let root = copier.layout(layout);
        Self { root, _storage: copier.storage }
    }

    #[inline]
    pub(super) fn get(&self) -> &Layout<'_> {
        &self.root
    }
}

struct Copier {
    storage: Vec<Box<dyn Storage>>,
    /// The copy of each child by its address, so that a child used twice stays shared.
    seen: BTreeMap<*const (), &'static Layout<'static>>,
}

impl Copier {
    fn keep<T: Storage>(&mut self, items: Vec<T>) -> &'static [T] {
        // SAFETY: a vector's items stay put when it moves. Nothing changes it, it lasts as long as
        // the owner, and `OwnedLayout::get` shortens the lifetime to a borrow of that.
        let kept = unsafe { core::slice::from_raw_parts(items.as_ptr(), items.len()) };
        self.storage.push(Box::new(items));
        kept
    }

    fn list<T: Copy + Storage>(&mut self, items: &[T]) -> &'static [T] {
        self.keep(items.to_vec())
    }

    fn child(&mut self, layout: &Layout<'_>) -> &'static Layout<'static> {
        let address = core::ptr::from_ref(layout).cast();
        if let Some(copy) = self.seen.get(&address) {
            return copy;
        }
        let copy = alloc::vec![self.layout(layout)];
        let copy = &self.keep(copy)[0];
        self.seen.insert(address, copy);
        copy
    }

    fn layout(&mut self, layout: &Layout<'_>) -> Layout<'static> {
        /// Rebuilds a variant with `copied` fields, `lists` and its child.
        macro_rules! copy {
            ($($variant:ident { $($copied:ident)*; $($list:ident)* })*) => {
                match layout.kind() {
                    $(Kind::$variant { $($copied,)* $($list,)* of } => {
                        Kind::$variant { $($copied,)* $($list: self.list($list),)* of: self.child(of) }
                    })*
                    Kind::Scalar(scalar) => Kind::Scalar(scalar),
                    Kind::Struct { blocklens, displs, types } => {
                        let types = types.iter().map(|of| self.child(of)).collect();
                        Kind::Struct { blocklens: self.list(blocklens), displs: self.list(displs), types: self.keep(types) }
                    }
                }
            };
        }
        let kind = copy! {
            Contiguous { count; }
            Vector { count blocklen stride; }
            Hvector { count blocklen stride; }
            Indexed { ; blocklens displs }
            Hindexed { ; blocklens displs }
            IndexedBlock { blocklen; displs }
            HindexedBlock { blocklen; displs }
            Subarray { order; sizes subsizes starts }
            Darray { size rank order; gsizes distribs dargs psizes }
            Resized { lb extent; }
        };
        let members: Vec<_> = layout.members_from(0).map(|(member, ..)| member).collect();
        layout.with_kind(kind, if members.is_empty() { &[] } else { self.keep(members) })
    }
}
