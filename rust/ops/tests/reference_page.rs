//! Keeps docs/ops.md in step with the registry.

use std::fmt::{self, Write};
use std::path::Path;
use std::{env, fs};

use nd4j_rust_ops::{Family, Op, named_ops, numbered};

const REGENERATE: &str = "UPDATE_DOCS=1 cargo test -p nd4j-rust-ops --test reference_page";

/// Above the highest number in any family.
const NUMBER_LIMIT: usize = 128;

#[test]
fn the_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/ops.md");
    let mut page = String::new();
    write_page(&mut page).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    assert!(stored.lines().eq(page.lines()), "docs/ops.md is stale. Run: {REGENERATE}");
}

fn write_page(page: &mut String) -> fmt::Result {
    writeln!(page, "# Ops\n\nThis page is generated from the registry in `rust/ops`. To update it, run:\n")?;
    writeln!(page, "    {REGENERATE}\n")?;
    write_named(page)?;
    write_numbered(page)
}

fn write_named(page: &mut String) -> fmt::Result {
    let mut ops: Vec<&Op> = named_ops().filter(|op| op.is_public()).collect();
    ops.sort_by_key(|op| (op.name.to_lowercase(), op.name));
    let synonyms: usize = ops.iter().map(|op| op.synonyms.len()).sum();
    writeln!(page, "## Named ops\n")?;
    writeln!(page, "`DynamicCustomOp` and SameDiff call these {} ops by name, or by {synonyms} synonyms.", ops.len())?;
    writeln!(page, "A signature lists the input arrays; then the integer (`i`), floating-point (`t`), boolean (`b`)")?;
    writeln!(page, "and data-type (`d`) arguments; then, after the arrow, the outputs. `name?` may be left out, and")?;
    writeln!(page, "`name...` stands for any number.\n")?;
    writeln!(page, "| Op | Synonyms | Signature |\n|---|---|---|")?;
    for op in ops {
        let synonyms: Vec<String> = op.synonyms.iter().map(|synonym| format!("`{synonym}`")).collect();
        writeln!(page, "| `{}` | {} | `{}` |", op.name, synonyms.join(", "), op.signature.replace('|', "\\|"))?;
    }
    Ok(())
}

fn write_numbered(page: &mut String) -> fmt::Result {
    writeln!(page, "\n## Numbered ops\n")?;
    writeln!(page, "ND4J's other op classes name a family by their type, and an op in it by `opNum()`.\n")?;
    writeln!(page, "| Family | Ops |\n|---|---|")?;
    for family in Family::ALL {
        let entry = |number| numbered(family, number).ok().map(|op| format!("{number} `{}`", op.name));
        let entries: Vec<String> = (0..NUMBER_LIMIT).filter_map(entry).collect();
        writeln!(page, "| {family:?} | {} |", entries.join(", "))?;
    }
    Ok(())
}
