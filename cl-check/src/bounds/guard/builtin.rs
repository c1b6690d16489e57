//! Calls of builtins in a guarded copy.

use super::Printer;
use super::fault::SiteKind;
use crate::base::operator::BinaryOp;
use crate::base::types::{ImageKind, Space};
use crate::bounds::site::image_axes;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind};

impl Printer<'_> {
    pub(super) fn builtin(&mut self, id: ExprId, role: Role, arguments: &[ExprId]) -> String {
        let (tree, name) = (self.tree, self.program.spelling(self.tree.expr(id).token));
        if role == Role::Printf {
            return format!(
                "printf({})",
                arguments
                    .iter()
                    .map(|&argument| self.printed(argument))
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        }
        let mut texts: Vec<String> = arguments
            .iter()
            .map(|&argument| self.expr(argument))
            .collect();
        match tree.unclamped_image_access(role, arguments, self.program.has_unclamped_samplers()) {
            // With a float coordinate, or a sampler that may clamp, it is enough that no sampler is left without clamping.
            Some((kind, coordinate))
                if self.bounds.is_guarded((id, coordinate as u8), self.guards) =>
            {
                let is_integer = tree
                    .ty(arguments[coordinate])
                    .as_number()
                    .is_some_and(|number| !number.0.is_float());
                if is_integer && (coordinate == 1 || tree.sampler_bits(arguments[1]).is_some()) {
                    let body = self.image_access(id, kind, coordinate, arguments);
                    return self.stand_in(id, arguments, &texts, &body);
                }
            }
            _ if role == Role::Prefetch => {
                return format!("((void){}, (void){})", texts[0], texts[1]);
            }
            _ if matches!(role, Role::AsyncCopy | Role::WaitEvents) => {
                let body = self.counted_access(id, role, arguments);
                return self.stand_in(id, arguments, &texts, &body);
            }
            _ => {}
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let Some((target, usage)) = tree
                .types
                .pointee(tree.ty(argument))
                .and_then(|target| Some((target, tree.pointer_use(role, target)?)))
            else {
                continue;
            };
            let mut pointer = std::mem::take(&mut texts[index]);
            if let Role::Transfer { stride, .. } = role {
                let offset = std::mem::replace(&mut texts[index - 1], "0".to_owned());
                pointer = self.moved(
                    &pointer,
                    target,
                    BinaryOp::Add,
                    &format!("({offset} * {stride})"),
                );
            }
            texts[index] = self.real_pointer((id, index as u8), pointer, target, usage);
        }
        format!("{name}({})", texts.join(", "))
    }

    /// An argument of `printf`. Drivers want string literals as they are.
    fn printed(&mut self, id: ExprId) -> String {
        match (
            self.tree.expr(self.tree.unconverted(id)).kind,
            self.tree.types.pointee(self.tree.ty(id)),
        ) {
            (ExprKind::Decay(literal), _)
                if matches!(self.tree.expr(literal).kind, ExprKind::String) =>
            {
                self.expr(literal)
            }
            (_, Some(target)) => {
                format!("__clk_raw_{}({})", self.space(target.space), self.expr(id))
            }
            _ => self.expr(id),
        }
    }

    /// Defines a function of the arguments `a0`, `a1` and so on, and calls it.
    fn stand_in(
        &mut self,
        id: ExprId,
        arguments: &[ExprId],
        texts: &[String],
        body: &str,
    ) -> String {
        let name = format!("__clk_call{}", self.helpers.len());
        let parameters: String = arguments
            .iter()
            .enumerate()
            .map(|(index, &argument)| {
                format!(
                    ", {}",
                    self.declare(self.tree.ty(argument).value(), &format!("a{index}"))
                )
            })
            .collect();
        let header = self.declare_plain(
            self.tree.ty(id),
            &format!("{name}(__clk_context c{parameters})"),
        );
        self.helpers += &format!("static inline {header} {{ {body} }}\n");
        format!("{name}(__clk, {})", texts.join(", "))
    }

    fn image_access(
        &mut self,
        id: ExprId,
        kind: ImageKind,
        coordinate: usize,
        arguments: &[ExprId],
    ) -> String {
        let (token, writes) = (self.tree.expr(id).token, self.tree.ty(id).is_void());
        let (site, axes) = (
            self.site(
                token,
                SiteKind::Pixel(self.program.quote(arguments[0])),
                writes,
            ),
            image_axes(kind),
        );
        let is_array = matches!(
            kind,
            ImageKind::Image1dArray | ImageKind::Image2dArray | ImageKind::Image2dArrayDepth
        );
        let tests = (0..axes).map(|axis| {
            let extent = if is_array && axis + 1 == axes {
                "array_size"
            } else {
                ["width", "height", "depth"][usize::from(axis)]
            };
            let lane = if axes == 1 {
                String::new()
            } else {
                format!(".s{axis}")
            };
            format!("__clk_inside(c, a{coordinate}{lane}, get_image_{extent}(a0), {axis}, {site})")
        });
        let call = format!(
            "{}({})",
            self.program.spelling(token),
            (0..arguments.len())
                .map(|index| format!("a{index}"))
                .collect::<Vec<_>>()
                .join(", ")
        );
        let test = tests.collect::<Vec<_>>().join(" && ");
        if writes {
            format!("if ({test}) {call};")
        } else {
            format!("if ({test}) return {call}; return 0;")
        }
    }

    /// An async copy, or a wait for a list of events. If it does not fit, it is made with a count of 0.
    fn counted_access(&mut self, id: ExprId, role: Role, arguments: &[ExprId]) -> String {
        let (tree, token, count) = (
            self.tree,
            self.tree.expr(id).token,
            if role == Role::AsyncCopy { "a2" } else { "a0" },
        );
        let (mut body, mut passed) = (String::new(), Vec::new());
        for (index, &argument) in arguments.iter().enumerate() {
            let Some(target) = tree.types.pointee(tree.ty(argument)) else {
                passed.push(format!("a{index}"));
                continue;
            };
            let (space, bytes, align) = (
                self.space(target.space),
                tree.types.stride(target),
                tree.types.align(target),
            );
            if self.bounds.is_guarded((id, index as u8), self.guards) {
                let stride = if arguments.len() == 5 && target.space == Space::Global {
                    "a3"
                } else {
                    "1"
                };
                let (site, align) = (
                    self.site(token, SiteKind::Pointer(bytes, align), index == 0),
                    if role == Role::AsyncCopy { align } else { 1 },
                );
                body += &format!(
                    "if (!__clk_spans_{space}(c, a{index}, {count}, {stride}, {bytes}, {align}, {site})) {count} = 0; "
                );
            }
            passed.push(format!(
                "({})__clk_raw_{space}(a{index})",
                self.declare_pointer(target, "")
            ));
        }
        format!(
            "{body}{}{}({});",
            if role == Role::AsyncCopy {
                "return "
            } else {
                ""
            },
            self.program.spelling(token),
            passed.join(", ")
        )
    }
}
