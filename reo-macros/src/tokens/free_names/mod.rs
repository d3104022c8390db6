//! Finds the names that a piece of the user's Rust takes from around it, and how it uses them.
//!
//! Automata and dataflows give meaning to such names (ports, cells, streams), so they have to know
//! Rust's scopes: the `x` of `|x| x + 1` is not the stream `x`.

mod macros;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprCall, Ident, Lifetime, Stmt, Token, UnOp};

/// What an expression does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Moves or copies it: `f(x)`.
    Value,
    /// Needs one part of it: `x.field`, `x[i]`, `*x`. If the name is replaced, the part is cloned.
    Part,
    /// Borrows it: `&x`, `x == y`, `x.len()`.
    Look,
    /// Calls a method that may borrow or consume it: `x.method()`.
    Receiver,
    /// Calls it: `x(1)`.
    Callee,
    /// Assigns the whole of it: `x = 1`.
    Assign,
    /// Changes it: `x += 1`, `&mut x`, `x.sort();`.
    Change,
    /// Stands in a macro call whose syntax is not Rust's, so it may not be a use at all.
    Unknown,
}

/// One use of a name.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub access: Access,
    /// It stands in a loop or closure, so it may run more than once.
    pub repeated: bool,
}

/// Is told of each free name, and may give an expression to stand in its place.
pub trait Visitor {
    fn name(&mut self, name: &Ident, usage: Usage) -> Option<TokenStream>;

    /// Sees a call before its parts. `bound` are the variables of the code around it.
    fn call(&mut self, _call: &ExprCall, _bound: &[Ident], _repeated: bool) -> Option<TokenStream> {
        None
    }

    /// Whether what it gives can be used just as the name was. Then no part of that is cloned, and
    /// the names in format strings and unknown macros stay as they are. It is told of both as [`Access::Unknown`].
    fn gives_places(&self) -> bool {
        false
    }

    /// Sees a `return` that leaves the visited code, and may give a label to `break` to instead.
    fn leave(&mut self, _keyword: Span) -> Option<Lifetime> {
        None
    }
}

impl<F: FnMut(&Ident, Usage) -> Option<TokenStream>> Visitor for F {
    fn name(&mut self, name: &Ident, usage: Usage) -> Option<TokenStream> {
        self(name, usage)
    }
}

pub fn visit_expr(expr: &mut Expr, visitor: &mut dyn Visitor) {
    Walk::new(visitor).visit_expr_mut(expr);
}

pub fn visit_block(block: &mut Block, visitor: &mut dyn Visitor) {
    Walk::new(visitor).visit_block_mut(block);
}

/// Whether two names are the same, `r#` aside.
pub fn same(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// The name that an expression consists of, if it does.
pub fn plain_name(expr: &Expr) -> Option<&Ident> {
    match unwrapped(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// An expression without the parentheses around it.
pub fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => unwrapped(&inner.expr),
        Expr::Group(inner) => unwrapped(&inner.expr),
        _ => expr,
    }
}

/// A span of the macro's own that points at the user's code: errors land there, lints do not.
pub fn located(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// Methods that take `&self` by the conventions of the standard library.
fn borrows(method: &Ident) -> bool {
    const NAMES: [&str; 14] = [
        "bytes",
        "chars",
        "clone",
        "ends_with",
        "first",
        "get",
        "is_empty",
        "is_none",
        "is_some",
        "iter",
        "keys",
        "len",
        "starts_with",
        "values",
    ];
    const PREFIXES: [&str; 5] = ["as_", "contains", "split", "to_", "trim"];
    let method = method.to_string();
    NAMES.contains(&method.as_str()) || PREFIXES.iter().any(|prefix| method.starts_with(prefix))
}

struct Walk<'a> {
    visitor: &'a mut dyn Visitor,
    bound: Vec<Ident>,
    loops: usize,
    closures: usize,
}

impl<'a> Walk<'a> {
    fn new(visitor: &'a mut dyn Visitor) -> Self {
        Walk { visitor, bound: Vec::new(), loops: 0, closures: 0 }
    }

    fn report(&mut self, name: &Ident, access: Access) -> Option<TokenStream> {
        if self.bound.iter().any(|bound| same(bound, name)) {
            return None;
        }
        let repeated = self.loops + self.closures > 0;
        self.visitor.name(name, Usage { access, repeated })
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = (self.bound.len(), self.loops, self.closures);
        inside(self);
        self.bound.truncate(outer.0);
        (self.loops, self.closures) = (outer.1, outer.2);
    }

    /// Visits an expression that may be a place. Tells whether the name at its root was replaced.
    fn place(&mut self, expr: &mut Expr, access: Access) -> bool {
        let of_part = if access == Access::Assign { Access::Change } else { access };
        match expr {
            Expr::Path(_) => {
                let replacement = plain_name(expr).and_then(|name| self.report(name, access));
                replacement.map(|tokens| *expr = Expr::Verbatim(tokens)).is_some()
            }
            Expr::Paren(inner) if access != Access::Value => self.place(&mut inner.expr, access),
            // The compiler ignores the invisible brackets of a `$e:expr` once they are rebuilt.
            Expr::Group(group) => {
                let paren_token = syn::token::Paren(located(group.group_token.span));
                *expr = match *group.expr {
                    Expr::Lit(_) | Expr::Path(_) | Expr::Macro(_) => (*group.expr).clone(),
                    _ => Expr::Paren(syn::ExprParen {
                        attrs: Vec::new(),
                        paren_token,
                        expr: group.expr.clone(),
                    }),
                };
                self.place(expr, access)
            }
            Expr::Field(field) => self.place(&mut field.base, of_part),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(&mut unary.expr, of_part)
            }
            Expr::Index(index) => {
                self.visit_expr_mut(&mut index.index);
                // A slice has no size, so there is no value of it to clone.
                if matches!(*index.index, Expr::Range(_)) && of_part != Access::Change {
                    self.place(&mut index.expr, Access::Look);
                    return false;
                }
                self.place(&mut index.expr, of_part)
            }
            Expr::Tuple(tuple) if access == Access::Assign => {
                for element in &mut tuple.elems {
                    self.place(element, access);
                }
                false
            }
            Expr::Array(_) | Expr::Call(_) | Expr::Struct(_) if access == Access::Assign => {
                let fields: Vec<&mut Expr> = match expr {
                    Expr::Array(array) => array.elems.iter_mut().collect(),
                    Expr::Call(call) => call.args.iter_mut().collect(),
                    Expr::Struct(it) => it.fields.iter_mut().map(|field| &mut field.expr).collect(),
                    _ => Vec::new(),
                };
                for field in fields {
                    self.place(field, access);
                }
                false
            }
            _ => {
                self.visit_expr_mut(expr);
                false
            }
        }
    }
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(_) | Expr::Group(_) => _ = self.place(expr, Access::Value),
            Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                if self.place(expr, Access::Part) && !self.visitor.gives_places() {
                    let span = located(syn::spanned::Spanned::span(expr));
                    *expr =
                        Expr::Verbatim(quote_spanned!(span=> ::core::clone::Clone::clone(&#expr)));
                }
            }
            Expr::Reference(it) => {
                let access = if it.mutability.is_some() { Access::Change } else { Access::Look };
                self.place(&mut it.expr, access);
            }
            Expr::Assign(it) => {
                self.visit_expr_mut(&mut it.right);
                self.place(&mut it.left, Access::Assign);
            }
            Expr::Binary(it) => {
                use BinOp::*;
                match it.op {
                    Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                        self.place(&mut it.left, Access::Look);
                        self.place(&mut it.right, Access::Look);
                    }
                    AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_)
                    | BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_)
                    | ShrAssign(_) => {
                        self.place(&mut it.left, Access::Change);
                        self.visit_expr_mut(&mut it.right);
                    }
                    _ => visit_mut::visit_expr_binary_mut(self, it),
                }
            }
            Expr::MethodCall(it) => {
                let access = if borrows(&it.method) { Access::Look } else { Access::Receiver };
                self.place(&mut it.receiver, access);
                it.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Call(it) => {
                match self.visitor.call(it, &self.bound, self.loops + self.closures > 0) {
                    Some(replacement) => *expr = Expr::Verbatim(replacement),
                    None => {
                        self.place(&mut it.func, Access::Callee);
                        it.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                    }
                }
            }
            Expr::Return(it) if self.closures == 0 => {
                visit_mut::visit_expr_return_mut(self, it);
                if let label @ Some(_) = self.visitor.leave(it.return_token.span) {
                    let (attrs, break_token) = (Vec::new(), Token![break](it.return_token.span));
                    *expr = Expr::Break(syn::ExprBreak {
                        attrs,
                        break_token,
                        label,
                        expr: it.expr.take(),
                    });
                }
            }
            Expr::Macro(it) => {
                let bindings = self.arguments(&mut it.mac);
                if !bindings.is_empty() {
                    *expr = Expr::Verbatim(quote!(({ #bindings #it })));
                }
            }
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.visit_pat_mut(&mut it.pat);
            }
            Expr::If(it) => {
                self.scoped(|walk| {
                    walk.visit_expr_mut(&mut it.cond);
                    walk.visit_block_mut(&mut it.then_branch);
                });
                if let Some((_, otherwise)) = &mut it.else_branch {
                    self.visit_expr_mut(otherwise);
                }
            }
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.scoped(|walk| {
                    walk.loops += 1;
                    walk.visit_pat_mut(&mut it.pat);
                    walk.visit_block_mut(&mut it.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) => self.scoped(|walk| {
                walk.loops += 1;
                visit_mut::visit_expr_mut(walk, expr);
            }),
            Expr::Closure(_) | Expr::Async(_) => self.scoped(|walk| {
                walk.closures += 1;
                visit_mut::visit_expr_mut(walk, expr);
            }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|walk| visit_mut::visit_block_mut(walk, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|walk| visit_mut::visit_arm_mut(walk, arm));
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(local) => {
                if let Some(init) = &mut local.init {
                    self.visit_local_init_mut(init);
                }
                self.visit_pat_mut(&mut local.pat);
            }
            // A call whose result is thrown away is made for its effect.
            Stmt::Expr(Expr::MethodCall(it), Some(_)) => {
                self.place(&mut it.receiver, Access::Change);
                it.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Stmt::Expr(expr, _) => self.visit_expr_mut(expr),
            Stmt::Macro(it) => {
                let bindings = self.arguments(&mut it.mac);
                if !bindings.is_empty() {
                    *stmt = Stmt::Expr(Expr::Verbatim(quote!({ #bindings #it })), None);
                }
            }
            Stmt::Item(_) => {}
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        // `Point { x }` needs its long form once `x` is replaced.
        if plain_name(&field.expr).is_none() {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.bound.push(pattern.ident.clone());
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
