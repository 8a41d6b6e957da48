//! A layout as text. Children can be shared, so a short description can have 2^64 paths, and
//! nothing here may visit them all.

use core::fmt::{self, Debug, Display, Formatter};

use super::tree::{Kind, Layout};

/// How many layouts of a tree are shown.
const MAX_NODES: usize = 40;
/// How many entries of a list are shown.
const MAX_ENTRIES: usize = 8;

/// The tree, one constructor to a line with its size and bounds, cut short when long.
///
/// ```
/// use stridewise::Layout;
///
/// const PAIRS: Layout = Layout::vector(3, 2, -4, &Layout::F64);
/// assert_eq!(
///     Layout::resized(&PAIRS, 0, 16).to_string(),
///     "resized(lb 0, extent 16): size 48, lb 0, extent 16, true lb -64, true extent 80
///   vector(count 3, blocklen 2, stride -4): size 48, lb -64, extent 80
///     f64"
/// );
/// ```
impl Display for Layout<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        tree(f, self, 0, &mut { MAX_NODES })
    }
}

/// The root alone, on one line.
impl Debug for Layout<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("Layout(")?;
        root(f, self)?;
        f.write_str(")")
    }
}

fn tree(f: &mut Formatter, layout: &Layout, depth: usize, budget: &mut usize) -> fmt::Result {
    root(f, layout)?;
    *budget -= 1;
    let children = layout
        .encoding
        .and_then(|all| all.variants)
        .map_or(layout.kind.children(), |all| all.fields);
    for (index, child) in children.iter().enumerate() {
        write!(f, "\n{:1$}", "", 2 * (depth + 1))?;
        if *budget == 0 {
            return write!(f, "… {} more", children.len() - index);
        }
        if let Kind::Struct { blocklens, displs, .. } = layout.kind {
            write!(f, "at {}: ", displs[index])?;
            if blocklens[index] != 1 {
                write!(f, "{} of ", blocklens[index])?;
            }
        }
        tree(f, child, depth + 1, budget)?;
    }
    Ok(())
}

fn root(f: &mut Formatter, layout: &Layout) -> fmt::Result {
    let name = layout.kind.name();
    if layout.encoding.is_some() {
        return write!(
            f,
            "{}, encoded: size {}, extent {}",
            layout.type_name,
            layout.size(),
            layout.extent()
        );
    }
    if layout.type_name != name {
        write!(f, "{} as ", layout.type_name)?;
    }
    if let Kind::Scalar(_) = layout.kind {
        return f.write_str(name);
    }
    write!(f, "{name}(")?;
    arguments(f, &layout.kind)?;
    write!(f, "): size {}, lb {}, extent {}", layout.size(), layout.lb(), layout.extent())?;
    if (layout.true_lb(), layout.true_extent()) != (layout.lb(), layout.extent()) {
        write!(f, ", true lb {}, true extent {}", layout.true_lb(), layout.true_extent())?;
    }
    Ok(())
}

fn arguments(f: &mut Formatter, kind: &Kind) -> fmt::Result {
    match *kind {
        Kind::Scalar(_) => Ok(()),
        Kind::Contiguous { count, .. } => write!(f, "count {count}"),
        Kind::Vector { count, blocklen, stride, .. }
        | Kind::Hvector { count, blocklen, stride, .. } => {
            write!(f, "count {count}, blocklen {blocklen}, stride {stride}")
        }
        Kind::Indexed { blocklens, displs, .. } | Kind::Hindexed { blocklens, displs, .. } => {
            write!(f, "blocklens {}, displs {}", List(blocklens), List(displs))
        }
        Kind::IndexedBlock { blocklen, displs, .. }
        | Kind::HindexedBlock { blocklen, displs, .. } => {
            write!(f, "blocklen {blocklen}, displs {}", List(displs))
        }
        Kind::Struct { types, .. } => write!(f, "count {}", types.len()),
        Kind::Subarray { sizes, subsizes, starts, order, .. } => {
            let (sizes, subsizes, starts) = (List(sizes), List(subsizes), List(starts));
            write!(f, "sizes {sizes}, subsizes {subsizes}, starts {starts}, order {order:?}")
        }
        Kind::Darray { size, rank, gsizes, distribs, dargs, psizes, order, .. } => {
            write!(f, "rank {rank} of {size}, gsizes {}, ", List(gsizes))?;
            write!(f, "distribs {}, dargs {}, ", List(distribs), List(dargs))?;
            write!(f, "psizes {}, order {order:?}", List(psizes))
        }
        Kind::Resized { lb, extent, .. } => write!(f, "lb {lb}, extent {extent}"),
    }
}

struct List<'a, T>(&'a [T]);

impl<T: Debug> Display for List<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (shown, hidden) = self.0.split_at(self.0.len().min(MAX_ENTRIES));
        let mut list = f.debug_list();
        list.entries(shown);
        if !hidden.is_empty() {
            list.entry(&format_args!("… {} more", hidden.len()));
        }
        list.finish()
    }
}
