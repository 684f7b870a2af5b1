//! Every op that a source dialect registers is converted or refused by name, and `docs/ops.md` says which.

use spirvify::convert::{Support, support};
use spirvify_mlir::OwnedContext;
use std::collections::BTreeMap;
use std::fmt::Write;

const DIALECTS: [&str; 13] = [
    "affine", "arith", "cf", "complex", "func", "gpu", "index", "math", "memref", "scf", "tensor",
    "ub", "vector",
];
const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/ops.md");
const MARKER: &str =
    "<!-- The rest is written by: UPDATE_DOCS=1 cargo test --test supported_ops -->\n";

fn ops_of(context: &OwnedContext, dialect: &str) -> Vec<String> {
    let names = context.handle().op_names_of(dialect);
    assert!(!names.is_empty(), "{dialect} registers no op");
    names
}

#[test]
fn no_op_is_unknown() {
    let context = OwnedContext::default();
    let all = DIALECTS
        .into_iter()
        .flat_map(|dialect| ops_of(&context, dialect));
    assert_eq!(
        all.filter(|name| support(name) == Support::Unknown)
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn the_docs_list_each_op() {
    let context = OwnedContext::default();
    let mut converted = "\n## Converted\n\n| dialect | ops |\n| --- | --- |\n".to_owned();
    let mut refused = BTreeMap::<_, Vec<_>>::new();
    for dialect in DIALECTS {
        let mut names = Vec::new();
        for name in ops_of(&context, dialect) {
            match support(&name) {
                Support::Refused(reason) => refused
                    .entry((dialect, reason))
                    .or_default()
                    .push(format!("`{name}`")),
                _ => names.push(format!("`{}`", &name[dialect.len() + 1..])),
            }
        }
        writeln!(converted, "| `{dialect}` | {} |", names.join(", ")).unwrap();
    }
    let mut tables = converted + "\n## Refused\n\n| ops | reason |\n| --- | --- |\n";
    for ((_, reason), names) in refused {
        writeln!(tables, "| {} | {reason} |", names.join(", ")).unwrap();
    }

    let page = std::fs::read_to_string(PAGE).unwrap();
    let (prose, listed) = page.split_once(MARKER).expect("the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, [prose, MARKER, &tables].concat()).unwrap();
    }
    assert_eq!(listed, tables, "docs/ops.md is out of date");
}
