//! The dataflows that the generator makes and the interpreter runs, and their source text.

/// An index into [`Program::streams`].
pub type Stream = usize;

/// Every program has the inputs `a`, `c`, `x` and the outputs `y`, `k`, `z`. Only `x` and `z` may
/// be sampled.
pub const INPUTS: usize = 3;
pub const C: Stream = 1;
pub const X: Stream = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    Bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Base,
    On(Stream, bool),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Mix,
    Xor,
    Less,
    And,
    Not,
    Odd,
}

pub enum Expr {
    /// The clock is for the interpreter alone: the macro has to infer it.
    Constant(i32, Type, Clock),
    Stream(Stream),
    Apply(Operator, Vec<Expr>),
    Pair(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Fby(Box<[Expr; 2]>),
    When(Box<Expr>, Stream, bool),
    Merge(Stream, Box<[Expr; 2]>),
    /// Gives the three outputs of an earlier program.
    Call(usize, Box<[Expr; INPUTS]>),
    /// The first output of a call.
    First(Box<Expr>),
}

pub struct Declaration {
    pub name: String,
    pub ty: Type,
    pub clock: Clock,
}

pub struct Program {
    pub streams: Vec<Declaration>,
    pub outputs: [Stream; 3],
    pub equations: Vec<(Vec<Stream>, Expr)>,
}

impl Program {
    /// The definition of `P{number}`, on one line.
    pub fn source(&self, number: usize) -> String {
        let mut text = format!("dataflow P{number} {{");
        let ports = (0..INPUTS).chain(self.outputs);
        let locals = (INPUTS..self.streams.len()).filter(|stream| !self.outputs.contains(stream));
        for (position, stream) in ports.chain(locals).enumerate() {
            let Declaration { name, ty, clock } = &self.streams[stream];
            let keyword = ["input", "output"].get(position / INPUTS).unwrap_or(&"let");
            // The clocks of local numbers are left to inference.
            let when = match *clock {
                Clock::On(by, is) if *keyword != "let" || *ty == Type::Bool => {
                    format!(" when {}", self.sampler(by, is))
                }
                _ => String::new(),
            };
            let ty = if *ty == Type::Int { "i32" } else { "bool" };
            text += &format!(" {keyword} {name}: {ty}{when};");
        }
        for (targets, value) in &self.equations {
            let names: Vec<_> = targets.iter().map(|&it| self.streams[it].name.as_str()).collect();
            text += &match names[..] {
                [name] => format!(" {name} = {};", self.show(value)),
                _ => format!(" ({}) = {};", names.join(", "), self.show(value)),
            };
        }
        text + " }"
    }

    fn sampler(&self, by: Stream, is: bool) -> String {
        format!("{}{}", if is { "" } else { "!" }, self.streams[by].name)
    }

    fn list(&self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.show(expr)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, expr: &Expr) -> String {
        match expr {
            Expr::If(_) | Expr::Apply(Operator::Xor | Operator::Less | Operator::And, _) => {
                format!("({})", self.show(expr))
            }
            _ => self.show(expr),
        }
    }

    fn show(&self, expr: &Expr) -> String {
        match expr {
            Expr::Constant(value, Type::Int, _) => value.to_string(),
            Expr::Constant(value, Type::Bool, _) => (*value != 0).to_string(),
            Expr::Stream(stream) => self.streams[*stream].name.clone(),
            Expr::Apply(operator, operands) => {
                let infix = |sign| {
                    format!("{} {sign} {}", self.operand(&operands[0]), self.operand(&operands[1]))
                };
                match operator {
                    Operator::Mix => format!("mix({})", self.list(operands)),
                    Operator::Odd => format!("odd({})", self.list(operands)),
                    Operator::Not => format!("!{}", self.operand(&operands[0])),
                    Operator::Xor => infix("^"),
                    Operator::Less => infix("<"),
                    Operator::And => infix("&&"),
                }
            }
            Expr::Pair(both) => format!("({})", self.list(&both[..])),
            Expr::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.show(part));
                format!("if {condition} {{ {then} }} else {{ {otherwise} }}")
            }
            Expr::Fby(both) => format!("fby({})", self.list(&both[..])),
            Expr::When(value, by, is) => {
                format!("when({}, {})", self.show(value), self.sampler(*by, *is))
            }
            Expr::Merge(by, both) => {
                format!("merge({}, {})", self.streams[*by].name, self.list(&both[..]))
            }
            Expr::Call(callee, inputs) => format!("P{callee}({})", self.list(&inputs[..])),
            Expr::First(call) => format!("{}.0", self.show(call)),
        }
    }
}

pub fn mix(a: i32, b: i32) -> i32 {
    a.wrapping_mul(31).wrapping_add(b) % 1009
}

pub fn odd(a: i32) -> bool {
    a % 2 != 0
}
