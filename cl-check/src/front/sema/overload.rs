//! Chooses among overloads as clang does: by C++'s ranking, with widening to a vector ranked last.

use super::Sema;
use super::convert::PointerFit;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar, Type};
use crate::base::words::count;
use crate::front::tree::{ExprId, ExprKind};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    Widening,
    /// What C allows between pointers with a warning.
    DropsQualifier,
    OtherTarget,
}

/// Overloads shown under a call that none fits.
const SHOWN: usize = 4;

impl Sema<'_> {
    fn rank(&self, argument: ExprId, to: Type) -> Option<Rank> {
        let from = self.tree.ty(argument);
        if from.id == to.id {
            return Some(Rank::Exact);
        }
        Some(
            match (self.tree.types.kind(from), self.tree.types.kind(to)) {
                (Kind::Number(a, 1), Kind::Number(Scalar::Int, 1)) if a < Scalar::Int => {
                    Rank::Promotion
                }
                (Kind::Number(Scalar::Float, 1), Kind::Number(Scalar::Double, 1)) => {
                    Rank::Promotion
                }
                (Kind::Number(_, 1), Kind::Number(_, 1))
                | (Kind::Pointer(_), Kind::Number(Scalar::Bool, 1)) => Rank::Conversion,
                (Kind::Number(_, 1), Kind::Number(..)) => Rank::Widening,
                (_, Kind::Pointer(_) | Kind::Event) if self.is_null(argument) => Rank::Conversion,
                (_, Kind::Sampler) if self.tree.integer(argument).is_some() => Rank::Conversion,
                (Kind::Pointer(a), Kind::Pointer(b)) => match self.pointer_fit(a, b) {
                    PointerFit::Same => Rank::Exact,
                    PointerFit::Qualified => Rank::Qualified,
                    PointerFit::ThroughVoid if b.is_void() => Rank::Conversion,
                    PointerFit::ThroughVoid => Rank::DropsQualifier,
                    PointerFit::DropsQualifier | PointerFit::OtherTarget => Rank::OtherTarget,
                    PointerFit::OtherSpace => return None,
                },
                _ => return None,
            },
        )
    }

    /// The best candidate, or else those that tie for best: none when none fits.
    pub fn resolve(
        &self,
        candidates: &[&[Type]],
        arguments: &[ExprId],
    ) -> Result<usize, Vec<usize>> {
        let (mut viable, mut ranks) = (Vec::new(), Vec::new());
        for (index, parameters) in candidates.iter().enumerate() {
            let (start, mut fitted) = (ranks.len(), 0);
            while parameters.len() == arguments.len() && fitted < arguments.len() {
                let Some(rank) = self.rank(arguments[fitted], parameters[fitted]) else {
                    break;
                };
                ranks.push(rank);
                fitted += 1;
            }
            if fitted == arguments.len() && fitted == parameters.len() {
                viable.push(index);
            } else {
                ranks.truncate(start);
            }
        }
        let of = |entry: usize| &ranks[entry * arguments.len()..][..arguments.len()];
        let beats = |a: usize, b: usize| {
            let pairs = || of(a).iter().zip(of(b));
            // An incompatible pointer loses outright, whatever the other arguments say.
            let mut misfits = pairs()
                .filter(|(a, b)| (**a == Rank::OtherTarget) != (**b == Rank::OtherTarget))
                .peekable();
            if misfits.peek().is_some() {
                misfits.all(|(a, b)| a < b)
            } else {
                pairs().all(|(a, b)| a <= b) && of(a) != of(b)
            }
        };
        let best = (1..viable.len()).fold(
            0,
            |best, entry| if beats(entry, best) { entry } else { best },
        );
        if !viable.is_empty() && (0..viable.len()).all(|entry| entry == best || beats(best, entry))
        {
            return Ok(viable[best]);
        }
        Err((0..viable.len())
            .filter(|&entry| !(0..viable.len()).any(|other| beats(other, entry)))
            .map(|entry| viable[entry])
            .collect())
    }

    pub fn report_unresolved(
        &mut self,
        token: TokenId,
        candidates: &[&[Type]],
        tied: &[usize],
        arguments: &[ExprId],
    ) {
        let name = self.spelling(token);
        let list = |types: &mut dyn Iterator<Item = Type>| {
            types
                .map(|ty| self.spell(ty.value()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let given = list(&mut arguments.iter().map(|&argument| self.tree.ty(argument)));
        let mut counts: Vec<usize> = candidates
            .iter()
            .map(|parameters| parameters.len())
            .collect();
        counts.sort_unstable();
        counts.dedup();
        if !counts.contains(&arguments.len()) {
            let others: String = counts[..counts.len() - 1]
                .iter()
                .map(|count| format!("{count} or "))
                .collect();
            self.error(
                token,
                format!(
                    "`{name}` takes {others}{}, but is given {}",
                    count(counts[counts.len() - 1], "argument"),
                    arguments.len()
                ),
            );
            return;
        }
        let mut nearest: Vec<usize> = if tied.is_empty() {
            (0..candidates.len())
                .filter(|&index| candidates[index].len() == arguments.len())
                .collect()
        } else {
            tied.to_vec()
        };
        nearest.sort_by_key(|&index| self.distance(candidates[index], arguments));
        let help = self.call_advice(name, candidates[nearest[0]], arguments);
        let shown: Vec<String> = nearest
            .iter()
            .take(SHOWN)
            .map(|&index| format!("`{name}({})`", list(&mut candidates[index].iter().copied())))
            .collect();
        let more = if nearest.len() > SHOWN {
            format!(" and {} more", nearest.len() - SHOWN)
        } else {
            String::new()
        };
        let (message, note) = match tied {
            [] => (
                format!("no overload of `{name}` takes `({given})`"),
                "the nearest are",
            ),
            _ => (
                format!("the call to `{name}` with `({given})` is ambiguous"),
                "it could mean",
            ),
        };
        let diagnostic = self
            .error(token, message)
            .note(format!("{note} {}{more}", shown.join(", ")), None);
        if let Some(help) = help {
            diagnostic.help(help);
        }
    }

    /// How much would have to change for the arguments to fit; `float` and `int` are the likeliest wishes.
    fn distance(&self, parameters: &[Type], arguments: &[ExprId]) -> u32 {
        let cost = |(&to, &argument): (&Type, &ExprId)| {
            let (from, is_literal) = (
                self.tree.ty(argument),
                self.tree.expr(argument).constant.is_known(),
            );
            match (from.as_number(), to.as_number()) {
                _ if self
                    .rank(argument, to)
                    .is_some_and(|rank| rank <= Rank::Qualified) =>
                {
                    0
                }
                (Some((a, n)), Some((b, m))) => {
                    let change = if is_literal { 10 } else { 20 };
                    change
                        + 15 * u32::from(n != m)
                        + 20 * u32::from(a.is_float() && !b.is_float())
                        + u32::from(!matches!(b, Scalar::Float | Scalar::Int))
                }
                _ if self.rank(argument, to).is_some() => 30,
                _ => 100,
            }
        };
        parameters.iter().zip(arguments).map(cost).sum()
    }

    /// What to write so that the call fits `parameters`.
    fn call_advice(&self, name: &str, parameters: &[Type], arguments: &[ExprId]) -> Option<String> {
        let first = self.tree.ty(*arguments.first()?);
        let is_float = |ty: Type| ty.as_number().is_some_and(|number| number.0.is_float());
        match self.tree.types.kind(first) {
            _ if name == "abs" && is_float(first) => {
                return Some("`abs` is for integers; write `fabs`".to_owned());
            }
            _ if name == "fabs" && first.as_number().is_some() && !is_float(first) => {
                return Some("`fabs` is for floats; write `abs`".to_owned());
            }
            Kind::Pointer(target) if name.starts_with("atom") && is_float(target) => {
                return Some(format!(
                    "`{name}` works on integers; for floats, loop with `atomic_cmpxchg` on the bits"
                ));
            }
            Kind::Image(_, access)
                if first.id != parameters[0].id
                    && (name.starts_with("read_") || name.starts_with("write_")) =>
            {
                return Some(format!(
                    "the image is `{}`; check that, and the type of the coordinate",
                    access.name()
                ));
            }
            _ => {}
        }
        let mut written = Vec::new();
        for (&to, &argument) in parameters.iter().zip(arguments) {
            let (expr, text, ty) = (
                self.tree.expr(argument),
                self.quote(argument),
                self.spell(to),
            );
            let is_simple = expr.parenthesized
                || !matches!(
                    expr.kind,
                    ExprKind::Binary(..)
                        | ExprKind::Conditional(..)
                        | ExprKind::Assign(..)
                        | ExprKind::Update(..)
                );
            written.push(match (expr.ty.as_number(), to.as_number()) {
                _ if self
                    .rank(argument, to)
                    .is_some_and(|rank| rank <= Rank::Qualified) =>
                {
                    text
                }
                (Some((Scalar::Double, 1)), Some((Scalar::Float, 1)))
                    if matches!(expr.kind, ExprKind::Literal) =>
                {
                    format!("{text}f")
                }
                (Some((_, 1)), Some(_)) if is_simple => format!("({ty}){text}"),
                (Some((_, 1)), Some(_)) => format!("({ty})({text})"),
                (Some((_, n)), Some((_, m))) if n == m => format!("convert_{ty}({text})"),
                _ => return None,
            });
        }
        Some(format!("write `{name}({})`", written.join(", ")))
    }
}
