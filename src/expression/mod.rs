//! Arithmetic and logic on 64-bit numbers: the language of claims, and of the conditions in a rule.
//!
//! An expression is a list of steps in postfix order, so evaluating it needs no recursion however
//! long it is. `2 * t <= h` is `2`, `t`, `*`, `h`, `<=`. False is 0, and true is 1. Each user of the
//! language has its own variables.

mod bounds;
mod columns;
mod operators;
mod parse;

pub(crate) use bounds::{Between, Bounder, keeps_order};
pub(crate) use columns::Columns;
pub(crate) use operators::{BY_ZERO, Function, OVERFLOW, Operator, failure};
pub(crate) use parse::{Dialect, Mistake, Operation, Parsed, Reader, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step<V> {
    Number(i64),
    Variable(V),
    Function(Function),
    Operator(Operator),
}

/// The value of an expression at one setting of its variables. It may stand for a [`failure`].
pub(crate) fn evaluate<V: Copy>(steps: &[Step<V>], mut value_of: impl FnMut(V) -> i64) -> i64 {
    let mut stack = Vec::with_capacity(8);
    for &step in steps {
        let mut pop = || stack.pop().expect("each operand comes before its operator");
        let value = match step {
            Step::Number(number) => number,
            Step::Variable(variable) => value_of(variable),
            Step::Function(function) => function.apply(pop()),
            Step::Operator(operator) => {
                let right = pop();
                operator.apply(pop(), right)
            }
        };
        stack.push(value);
    }
    stack[0]
}

/// The variables of an expression, with repeats.
pub(crate) fn variables<V: Copy>(steps: &[Step<V>]) -> impl Iterator<Item = V> + '_ {
    steps.iter().filter_map(|&step| if let Step::Variable(variable) = step { Some(variable) } else { None })
}
