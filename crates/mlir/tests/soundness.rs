//! What safe code can do wrong at run time ends in a panic or a leak, and never in freed IR that is still reached.

use spirvify_mlir::{Attribute, Module, Operation, OwnedContext, Type, edit_in_parallel};
use spirvify_target::Target;
use spirvify_types::{Element, FloatFormat};
use std::panic::{AssertUnwindSafe, catch_unwind};

const TWO_MODULES: &str = "
    module @a { func.func @f() -> i32 { %x = arith.constant 7 : i32  return %x : i32 } }
    module @b { func.func @g() { return } }";

fn parse(context: &OwnedContext) -> Module<'_> {
    context.parse("in.mlir", TWO_MODULES.as_bytes()).unwrap()
}

fn find<'c>(root: Operation<'c>, name: &str) -> Operation<'c> {
    root.find_all(|op| op.name() == name)[0]
}

#[test]
fn a_retired_op_that_still_has_users_is_not_freed() {
    let context = OwnedContext::default();
    let mut module = parse(&context);
    module
        .root()
        .edit(|editor, root| editor.retire(find(root, "arith.constant")));
    // These would take the place of a freed op.
    let _others: Vec<_> = (0..8).map(|_| parse(&context)).collect();

    let constant = find(module.operation(), "func.return")
        .operand(0)
        .defining_op()
        .unwrap();
    assert_eq!(constant.required("value").as_integer(), Some(7));
    assert!(constant.block().is_none());
}

#[test]
fn an_op_is_retired_once_and_the_root_never() {
    let context = OwnedContext::default();
    let mut module = parse(&context);
    let twice = AssertUnwindSafe(|| {
        module
            .root()
            .edit(|editor, root| [find(root, "func.func"); 2].map(|op| editor.retire(op)))
    });
    assert!(catch_unwind(twice).is_err());
    assert!(
        catch_unwind(AssertUnwindSafe(|| module
            .root()
            .edit(|editor, root| editor.retire(root))))
        .is_err()
    );
}

#[test]
fn a_thread_cannot_reach_another_threads_module() {
    let context = OwnedContext::default();
    let mut module = parse(&context);
    let mut root = module.root();
    let ((), mut parts) = root.split(|_, root| ((), root.children().collect()));

    let mut seen = Vec::new();
    let names = edit_in_parallel(
        root.context(),
        &mut parts,
        |_, part| {
            assert!(part.operation().parent().is_none() && part.operation().next().is_none());
            part.operation().symbol_name().unwrap().into_owned()
        },
        |position, _, _| seen.push(position),
    );
    seen.sort();
    assert_eq!(
        (names, seen),
        (vec!["a".to_owned(), "b".to_owned()], vec![0, 1])
    );
}

#[test]
#[should_panic(expected = "left == right")]
fn a_type_cannot_take_the_lifetime_of_another_context() {
    let (long_lived, short_lived) = (OwnedContext::default(), OwnedContext::default());
    long_lived
        .handle()
        .adopt_type(Type::integer(short_lived.handle(), 8));
}

#[test]
fn formats_and_targets_survive_the_way_through_mlir() {
    let context = OwnedContext::default();
    for format in FloatFormat::ALL {
        let ty = Type::number(context.handle(), Element::Float(format));
        assert_eq!(
            (ty.to_string(), ty.float_format()),
            (format.to_string(), Some(format))
        );
    }
    for name in [
        "vulkan1.3+StorageUniform16+subgroup_size=64",
        "opencl",
        "full",
    ] {
        let target: Target = name.parse().unwrap();
        assert_eq!(
            Attribute::target_env(context.handle(), &target)
                .unwrap()
                .as_target_env(),
            Some(target)
        );
    }
}
