//! Guesses which axis a loop's rows will run along, and each operand's stride there.
//!
//! One kernel is compiled for the guess, with those strides as constants. A wrong guess costs only speed.

use super::domain::{Applied, Domain, Part};
use super::model::{Step, Subscript, Value};

/// The axes that the subscripts of `part` suggest are densest in memory.
fn last_axes<'p>(part: &'p Part) -> &'p [usize] {
    let last = part.subscripts.iter().rfind(|each| !each.axes.is_empty());
    last.map_or(&[], |each| {
        if let Subscript::Sum(_) = each.subscript {
            &each.axes
        } else {
            &each.axes[each.axes.len() - 1..]
        }
    })
}

impl Domain<'_> {
    /// The axis along which `target` is densest.
    pub fn row_axis_of(&self, target: usize) -> Option<usize> {
        let part = self.part(target);
        let pitch = |&&axis: &&usize| {
            self.step(part, axis)
                .map_or(0, |(_, step)| step.map_or(usize::MAX, isize::unsigned_abs))
        };
        last_axes(part).iter().rev().min_by_key(pitch).copied()
    }

    /// The axis that the fewest of `parts` must jump along, and then that moves the fewest.
    pub fn row_axis_among(&self, parts: &[usize]) -> Option<usize> {
        let parts = || parts.iter().map(|&number| self.part(number));
        let cost = |&axis: &usize| {
            let moved = || parts().filter(move |part| part.axes().any(|own| own == axis));
            (moved().filter(|part| !last_axes(part).contains(&axis)).count(), moved().count())
        };
        parts().flat_map(|part| last_axes(part).iter().rev().copied()).min_by_key(cost)
    }

    /// The subscript of `part` that moves along `axis`, and by how many indices if literals say so.
    fn step<'p, 'a>(
        &self,
        part: &'p Part<'a>,
        axis: usize,
    ) -> Option<(&'p Applied<'a>, Option<isize>)> {
        let literal = |step: &Option<Value>| step.as_ref().map_or(Some(1), |step| step.literal);
        let of_range = |range: &Subscript| match range {
            Subscript::Range(_, _, step) | Subscript::Held(_, step) => literal(step),
            _ => None,
        };
        let each = part
            .subscripts
            .iter()
            .rfind(|each| !each.subscript.is_list() && each.axes.contains(&axis))?;
        let step = match each.subscript {
            Subscript::Sum(terms) => {
                let term = terms.iter().find(|term| term.name.as_ref() == self.axes[axis].name)?;
                let own = self.axes[axis].range.map_or(Some(1), |clause| of_range(&clause.range));
                term.literal().zip(own).and_then(|(factor, own)| factor.checked_mul(own))
            }
            range => of_range(range),
        };
        Some((each, step.and_then(|step| i16::try_from(step).ok()).map(isize::from)))
    }

    /// The step to expect of the part with that number.
    pub fn expected_step(&self, number: usize, axis: Option<usize>) -> isize {
        axis.and_then(|axis| self.step(self.part(number), axis))
            .map_or(0, |(_, step)| step.unwrap_or(1))
    }

    /// Marks the subscript of each of `parts` that moves along `axis`, which the loop walks in the
    /// direction of `sign`.
    pub fn expect_rows(&mut self, parts: &[usize], axis: Option<usize>, sign: isize) {
        let Some(axis) = axis else { return };
        for &number in parts {
            let part = self.part(number);
            let row = self.step(part, axis).map(|(each, step)| {
                (each.number, sign * step.unwrap_or(1), self.channels(part, each))
            });
            self.parts
                .iter_mut()
                .filter(|part| part.number == number)
                .for_each(|part| part.row = row);
        }
    }

    /// If the statement takes several channels of a base, as in `rgb[..][0]` and `rgb[..][2]`, how many
    /// it seems to have.
    fn channels(&self, part: &Part, row: &Applied) -> usize {
        let channel = |part: &Part| match part
            .subscripts
            .last()
            .filter(|last| last.number == row.number + 1)?
            .subscript
        {
            Subscript::Index(index) => index.literal().and_then(|index| u8::try_from(index).ok()),
            _ => None,
        };
        let all = || self.parts.iter().filter(|other| other.root == part.root).filter_map(channel);
        match (channel(part), all().min(), all().max()) {
            (Some(_), Some(least), Some(greatest)) if least < greatest => usize::from(greatest) + 1,
            _ => 0,
        }
    }
}

impl Part<'_> {
    /// Whether its rows are slices when it has the stride that is expected of it.
    pub fn expects_slices(&self) -> bool {
        let last = self.subscripts.last().map(|each| each.number);
        matches!(self.row, Some((number, 1, _)) if Some(number) == last)
            && !self.ends_in_a_field()
            && !self.place.has_list()
    }

    pub fn ends_in_a_field(&self) -> bool {
        matches!(self.place.steps.last(), Some(Step::Field(_)))
    }
}
