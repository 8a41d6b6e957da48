//! `cargo check` refuses exactly the literal subscripts that the run-time check refuses.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use stridewise::{DynSection, Subscripts};

/// The indices that `subscript` picks from `len` at run time, or the text of its error.
fn picked(subscript: &str, len: usize) -> Result<Vec<usize>, String> {
    let indices = Vec::from_iter(0..len);
    let all = DynSection::new(&indices, &[len]).unwrap();
    let text = format!("[{subscript}]");
    let part = Subscripts::parse(&text).and_then(|subscripts| all.slice(subscripts));
    part.map(|part| part.to_vec()).map_err(|error| error.to_string())
}

/// The errors that `cargo check` gives for each of `statements`, in which `a` is an array of that length.
fn check(statements: &[(usize, String)]) -> BTreeMap<usize, Vec<String>> {
    let (root, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let (package, mut source) = (scratch.join("literals"), String::new());
    for (number, (len, statement)) in statements.iter().enumerate() {
        writeln!(source, "pub fn case{number}(a: &mut [u8; {len}]) {{ let _ = stridewise::section![{statement}]; }}").unwrap();
    }
    let manifest = format!(
        "package = {{ name = 'literals', edition = '2024' }}\nlib.path = 'cases.rs'\nworkspace = {{}}\n\
         dependencies.stridewise.path = '{}'",
        root.join("runtime").display()
    );
    std::fs::create_dir_all(&package).unwrap();
    std::fs::write(package.join("cases.rs"), source).unwrap();
    std::fs::write(package.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--offline",
            "--quiet",
            "--color=never",
            "--message-format=short",
            "--target-dir",
        ])
        .arg(scratch.join(".."))
        .current_dir(&package)
        .output()
        .unwrap();
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for line in
        String::from_utf8(output.stderr).unwrap().lines().filter(|line| line.contains(": error"))
    {
        let number: usize = line.split(':').nth(1).and_then(|it| it.parse().ok()).expect(line);
        errors.entry(number - 1).or_default().push(line.to_owned());
    }
    errors
}

#[test]
fn check_refuses_once_what_run_time_refuses_and_nothing_else() {
    const BOUNDS: [&str; 7] = ["", "0", "1", "3", "4", "^1", "^4"];
    let stops =
        BOUNDS.iter().flat_map(|hi| [hi.to_string(), format!("={hi}")]).filter(|stop| stop != "=");
    let stops: Vec<_> = stops.chain([0, 1, 2, 4].map(|count| format!("+{count}"))).collect();
    let mut subscripts: Vec<_> =
        BOUNDS[1..].iter().chain(&["::0", "^0"]).map(|it| it.to_string()).collect();
    for (lo, stop) in BOUNDS.iter().flat_map(|lo| stops.iter().map(move |stop| (lo, stop))) {
        subscripts.extend([1, 2, -1, -2].map(|step| format!("{lo}:{stop}:{step}")));
    }

    // Each case, with a part of its error if it is to have one.
    let mut cases = Vec::new();
    for len in [0, 1, 3] {
        cases
            .extend(subscripts.iter().map(|it| ((len, format!("a[{it}]")), picked(it, len).err())));
    }
    const VALID: [&str; 8] = [":", "1:", ":^2", "::2", "1::2", "::-2", "1:+2:3", "^1:"];
    for (len, x, y) in
        [5, 6].iter().flat_map(|&len| VALID.iter().flat_map(move |x| VALID.map(|y| (len, x, y))))
    {
        let (left, right) = (picked(x, len).unwrap(), picked(y, len).unwrap());
        let lengths = format!("length {} on the left, {} on the right", left.len(), right.len());
        cases.push((
            (len, format!("a[{x}] += a[{y}]")),
            (left.len() != right.len()).then_some(lengths),
        ));
        let meet = left.iter().any(|index| right.contains(index));
        cases.push(((len, format!("mut a[{x}], a[{y}]")), meet.then(|| "share an element".into())));
    }

    let (statements, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let mut errors = check(&statements);
    for (number, (statement, expected)) in statements.iter().zip(expected).enumerate() {
        let errors = errors.remove(&number).unwrap_or_default();
        assert_eq!(
            errors.len(),
            usize::from(expected.is_some()),
            "{statement:?}: {errors:?}, not {expected:?}"
        );
        // The macro refuses some by their tokens alone, which may show another fault than the first.
        if let (Some(expected), true) = (expected, errors.concat().contains("E0080")) {
            assert!(errors[0].contains(&expected), "{statement:?}: {errors:?}, not {expected}");
        }
    }
}
