//! The build script of the tests. It writes seeded statements, each beside the plain loops that it means.

use std::fmt::Write;

use fastrand::Rng;

const STATEMENTS: usize = 160;

/// The arrays of a statement. It assigns to the first.
const BASES: [&str; 3] = ["a", "b", "c"];

/// Something as the notation spells it, and as the loops do.
struct Spelled {
    ours: String,
    plain: String,
}

/// `template` with each `$0`, `$1`, … replaced by that part.
fn combine(template: &str, parts: &[Spelled]) -> Spelled {
    let fill = |side: fn(&Spelled) -> &String| {
        let each = parts.iter().enumerate();
        each.fold(template.to_string(), |text, (number, part)| {
            text.replace(&format!("${number}"), side(part))
        })
    };
    Spelled { ours: fill(|part| &part.ours), plain: fill(|part| &part.plain) }
}

/// One statement in the making. Axis `k` has the length `nk`, the name `#ik` and the loop variable `ik`.
struct Writer {
    random: Rng,
    has_names: bool,
    ranks: [usize; 3],
    axes: usize,
    /// The `let`s that choose the offsets, and the axes whose names have been used.
    offsets: String,
    named: Vec<usize>,
}

impl Writer {
    fn step(&mut self) -> isize {
        [1, 1, 1, 1, -1, -1, 2, -2, 3][self.random.usize(..9)]
    }

    fn name(&mut self, axis: usize) -> Spelled {
        self.named.push(axis);
        Spelled { ours: format!("#i{axis}"), plain: format!("i{axis}") }
    }

    /// A subscript of that axis of a base, which moves along those axes of the loop.
    fn subscript(&mut self, base: usize, number: usize, axes: &[usize]) -> Spelled {
        let terms: Vec<_> = axes.iter().map(|&axis| (axis, self.step())).collect();
        let offset = format!("at{}", self.offsets.lines().count());
        let reach: String =
            terms.iter().map(|(axis, step)| format!("(n{axis}, {step}), ")).collect();
        writeln!(self.offsets, "let {offset} = case.offset({base}, {number}, &[{reach}]);")
            .unwrap();
        let mut sum = Spelled { ours: offset.clone(), plain: offset.clone() };
        for &(axis, step) in &terms {
            let name = if self.has_names {
                self.name(axis)
            } else {
                Spelled { ours: String::new(), plain: format!("i{axis}") }
            };
            sum = combine(&format!("$0 + {step} * $1"), &[sum, name]);
        }
        match terms[..] {
            [(axis, _)] if self.random.u8(..8) == 0 && (self.has_names || number == 0) => {
                let ours = if self.has_names {
                    format!("list[#i{axis}]")
                } else {
                    format!("list[0:+n{axis}]")
                };
                Spelled { ours, plain: format!("list[i{axis} as usize] as isize") }
            }
            [(axis, step)] if !self.has_names => {
                Spelled { ours: format!("{offset}:+n{axis}:{step}"), ..sum }
            }
            _ => sum,
        }
    }

    /// A part of `base` that has all of `needed`, and perhaps some of `others`.
    fn part(&mut self, base: usize, needed: &[usize], others: &[usize]) -> Spelled {
        let rank = self.ranks[base];
        let mut axes = vec![Vec::new(); rank];
        let mut places: Vec<_> = (0..rank).collect();
        self.random.shuffle(&mut places);
        places.truncate(needed.len());
        if !self.has_names || self.random.bool() {
            places.sort_unstable();
        }
        needed.iter().zip(places.iter().cycle()).for_each(|(&axis, &place)| axes[place].push(axis));
        for axes in &mut axes {
            let chance = if axes.is_empty() { 2 } else { 10 };
            if self.has_names && self.random.u8(..chance) == 0 {
                axes.extend(self.random.choice(others));
            }
        }
        let subscripts: Vec<_> = axes
            .iter()
            .enumerate()
            .map(|(number, axes)| self.subscript(base, number, axes))
            .collect();
        let ours: String = subscripts.iter().map(|each| format!("[{}]", each.ours)).collect();
        let plain: String = subscripts.iter().map(|each| format!("{}, ", each.plain)).collect();
        Spelled {
            ours: format!("{}{ours}", BASES[base]),
            plain: format!("old_{}[[{plain}]]", BASES[base]),
        }
    }

    fn operand(&mut self, axes: &[usize]) -> Spelled {
        let base = self.random.usize(..3);
        let needed: Vec<_> =
            axes.iter().copied().filter(|_| !self.has_names || self.random.u8(..4) > 0).collect();
        // One element is ordinary Rust, unless its base has a part too, as the target's does.
        self.part(if needed.is_empty() { 0 } else { base }, &needed, axes)
    }

    fn expression(&mut self, axes: &[usize], depth: usize) -> Spelled {
        const TEMPLATES: [&str; 10] = [
            "($0 + $1)",
            "($0 - $1)",
            "(2 * $0 + one)",
            "T::max($0, $1)",
            "($0).abs()",
            "(if $0 > 0 { $1 } else { one })",
            "(if zero != 0 { $0 * (10 / zero) } else { $1 })",
            "(match $0 { v if v > $1 => v, v => -v })",
            "T::from(matches!($0, -1..=1 if $1 > 0) || zero != 0 && 1 / zero > 0)",
            "(if $0 < 0 { let mut s = 0; for _ in 0..2 { s += $1 } s } else { 3 })",
        ];
        match self.random.usize(..TEMPLATES.len() + 2) {
            _ if depth == 0 => self.operand(axes),
            choice if choice < TEMPLATES.len() => {
                let template = TEMPLATES[choice];
                let parts: Vec<_> = (0..1 + usize::from(template.contains("$1")))
                    .map(|_| self.expression(axes, depth - 1))
                    .collect();
                combine(template, &parts)
            }
            _ if self.has_names => {
                let axis = *self.random.choice(axes).unwrap();
                combine("(($0 % 5) as T)", &[self.name(axis)])
            }
            _ => self.operand(axes),
        }
    }

    /// A reduction along one or two axes of its own.
    fn reduction(&mut self, axes: &[usize]) -> Spelled {
        let operation = self.random.u8(..4);
        let count = if operation < 3 { self.random.usize(1..3) } else { 1 };
        let own = Vec::from_iter(self.axes..self.axes + count);
        self.axes += count;
        let all = [axes, &own].concat();
        let (base, other, free) =
            (self.random.usize(..3), self.random.usize(..3), self.random.usize(..=axes.len()));
        let first = self.part(base, &all[free..], &own);
        let Spelled { ours, plain } =
            combine("($0 + $1)", &[first, self.part(other, &own, &all[free..])]);
        let values = match own[..] {
            [i, j] => format!(
                "(0..n{i} * n{j}).map(|k| (k / n{j}, k % n{j})).map(|(i{i}, i{j})| {plain})"
            ),
            _ => format!("(0..n{0}).map(|i{0}| {plain})", own[0]),
        };
        let (ours, plain) = match operation {
            0 => (format!("#sum({ours})"), format!("{values}.sum::<T>()")),
            1 => (format!("#min({ours})"), format!("{values}.min().unwrap()")),
            2 => (
                format!("(#count({ours} > 0) as T)"),
                format!("({values}.filter(|&v| v > 0).count() as T)"),
            ),
            _ => (
                format!("(#argmin({ours}) as T)"),
                format!("({values}.zip(0..).min().unwrap().1 as T)"),
            ),
        };
        Spelled { ours, plain }
    }
}

fn statement(number: usize) -> String {
    let mut random = Rng::with_seed(number as u64);
    let (has_names, rank) = (number % 2 == 1, [1, 1, 2, 2, 2, 3][random.usize(..6)]);
    let least = if has_names { rank.max(2) - 1 } else { rank };
    let ranks = [rank.max(random.usize(1..3)), random.usize(least..4), random.usize(least..4)];
    let (element, op) =
        (["i32", "i64", "i16"][random.usize(..3)], ["=", "=", "+=", "-="][random.usize(..4)]);
    let mut writer =
        Writer { random, has_names, ranks, axes: rank, offsets: String::new(), named: Vec::new() };
    let axes: Vec<_> = (0..rank).collect();
    let target = writer.part(0, &axes, &axes);
    // The loops nest in the order in which the target names its axes.
    let mut order = if has_names { writer.named.clone() } else { axes.clone() };
    let mut seen = Vec::new();
    order.retain(|axis| !seen.contains(axis) && (seen.push(*axis), true).1);

    let depth = writer.random.usize(..3);
    let mut value = writer.expression(&axes, depth);
    if has_names && element != "i16" && writer.random.bool() {
        value = combine("$0 + $1", &[value, writer.reduction(&axes)]);
    }
    let new = Spelled { plain: target.plain.replacen("old_a", "expected", 1), ..target };
    let Spelled { ours, plain } = match writer.random.u8(..6) {
        0 if writer.axes == rank => {
            combine(&format!("if $2 > 0 {{ $0 {op} $1 }}"), &[new, value, writer.operand(&axes)])
        }
        _ => combine(&format!("$0 {op} $1"), &[new, value]),
    };

    let lens: String = (0..writer.axes).map(|axis| format!("let n{axis} = case.len();")).collect();
    let ranges: Vec<_> = (0..writer.axes)
        .filter(|_| has_names)
        .map(|axis| format!("#i{axis} in 0:n{axis}"))
        .collect();
    let ranges = if has_names { format!(" for {}", ranges.join(", ")) } else { String::new() };
    let loops = order
        .iter()
        .rev()
        .fold(plain, |inner, axis| format!("for i{axis} in 0..n{axis} {{ {inner} }}"));
    let [a, b, c] = ranks;
    format!(
        "fn statement{number}(case: &mut Case) -> Option<()> {{
    type T = {element};
    {lens}
    {offsets}
    let (list, zero, one): (_, T, T) = (case.list()?, black_box(0), black_box(1));
    let (old_a, old_b, old_c) = (case.array::<T, {a}>(0)?, case.array::<T, {b}>(1)?, case.array::<T, {c}>(2)?);
    let (mut expected, mut actual) = (old_a.clone(), old_a.clone());
    {loops}
    let (mut a, b, c) = (actual.section_mut(), old_b.section(), old_c.section());
    section![{ours}{ranges}];
    assert!(actual == expected, \"{{}} in {{case:?}}\", {text:?});
    Some(())
}}
",
        offsets = writer.offsets,
        text = format!("{ours}{ranges}"),
    )
}

fn main() {
    println!("cargo::rerun-if-changed=tests/generated/generator.rs");
    let mut source: String = (0..STATEMENTS).map(statement).collect();
    let names: String = (0..STATEMENTS).map(|number| format!("statement{number}, ")).collect();
    writeln!(source, "pub const ALL: [fn(&mut Case) -> Option<()>; {STATEMENTS}] = [{names}];")
        .unwrap();
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets it");
    std::fs::write(std::path::Path::new(&folder).join("statements.rs"), source).unwrap();
}
