//! Writes one step as straight-line code: a test, and the moves that fire it.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use reo_automata::compose::ComposedStep;
use reo_automata::net::{Condition, Net, PartId};
use reo_automata::plan::{Command, Register};
use reo_automata::search::Choice;

use crate::tokens::private;

pub(super) fn number(value: u32) -> Literal {
    Literal::u32_unsuffixed(value)
}

fn register(register: Register) -> Ident {
    private(&format!("v{}", register.0))
}

pub(super) struct Writer<'a> {
    pub net: &'a Net,
    pub hidden: &'a TokenStream,
    pub state: &'a Ident,
    /// An expression for the number of a part.
    pub part: &'a dyn Fn(PartId) -> TokenStream,
}

impl Writer<'_> {
    /// The conditions on the levels of these choices' parts.
    pub(super) fn needs(&self, choices: &[Choice]) -> Vec<TokenStream> {
        let Self { state, part, .. } = self;
        // Ports have the highest numbers, and are the likeliest to fail.
        let needs = choices.iter().rev().filter_map(|choice| {
            let own = part(choice.part);
            Some(match self.net.transition(choice.part, choice.alternative).needs? {
                Condition::Pending | Condition::HasValue => quote!(#state.has(#own)),
                Condition::HasRoom => quote!(#state.has_room(#own)),
                Condition::State(wanted) => quote!(#state.is_in(#own, #wanted)),
            })
        });
        needs.collect()
    }

    /// A step's other conditions, to be tested once its needs are met.
    pub(super) fn guards(&self, step: &ComposedStep) -> Vec<TokenStream> {
        let Self { state, part, .. } = self;
        let mut conditions = Vec::new();
        for choice in &step.choices {
            let closed = self.net.transition(choice.part, choice.alternative).closed;
            if closed != 0 {
                let own = part(choice.part);
                conditions.push(quote!(#state.has_ended(#own, #closed)));
            }
        }
        for test in &step.tests {
            let (code, args) = self.commands(&test.commands, true);
            let (own, number, outcome) = (part(test.part), test.guard.test, test.guard.outcome);
            conditions
                .push(quote!({ #code #state.test(#own, #number, &[#(#args),*]) == #outcome }));
        }
        conditions
    }

    /// The statements that fire a step.
    pub(super) fn moves(&self, commands: &[Command]) -> TokenStream {
        self.commands(commands, false).0
    }

    /// The statements that tell a lazy connector where to look next.
    pub(super) fn touches(&self, commands: &[Command]) -> TokenStream {
        let state = self.state;
        let touches = commands.iter().filter_map(|&command| {
            let (method, own) = match command {
                Command::Pop(own) | Command::Push(own, _) | Command::Enter(own, _) => {
                    ("changed", own)
                }
                Command::Accept(own) | Command::Deliver(own, _) => ("served", own),
                _ => return None,
            };
            let (method, own) = (format_ident!("{method}"), (self.part)(own));
            Some(quote!(#state.#method(#own);))
        });
        touches.collect()
    }

    /// The statements for some commands, and the arguments that are left at the end. For a guard,
    /// whatever they make is on loan.
    fn commands(&self, commands: &[Command], is_guard: bool) -> (TokenStream, Vec<Ident>) {
        let Self { state, hidden, part, .. } = self;
        let mut fresh = (0..).map(|at| register(Register(at)));
        let (mut code, mut args) = (TokenStream::new(), Vec::new());
        for &command in commands {
            let (method, operands): (&str, TokenStream) = match command {
                Command::Argument(value) => {
                    args.push(register(value));
                    continue;
                }
                Command::Call(choice, results) => {
                    let (own, alternative, args) =
                        (part(choice.part), choice.alternative, std::mem::take(&mut args));
                    let names: Vec<Ident> = fresh.by_ref().take(results as usize).collect();
                    let (all, len) = (private("results"), results as usize);
                    let call = if is_guard {
                        quote!(lend(#own, &[#(#args),*], &mut #all))
                    } else {
                        quote!(call(#own, #alternative, &[#(#args),*], &mut #all))
                    };
                    code.extend(quote!(let mut #all = [#hidden::Ticket::NONE; #len]; #state.#call; let [#(#names),*] = #all;));
                    continue;
                }
                Command::Offered(own) => ("offered", part(own)),
                Command::Front(own) => ("front", part(own)),
                Command::Pop(own) => ("pop", part(own)),
                Command::Accept(own) => ("accept", part(own)),
                Command::Unit => ("unit", TokenStream::new()),
                Command::Copy(value) => ("copy", register(value).into_token_stream()),
                Command::Discard(value) => ("discard", register(value).into_token_stream()),
                Command::Deliver(own, value) => ("deliver", pair(part(own), register(value))),
                Command::Push(own, value) => ("push", pair(part(own), register(value))),
                Command::Enter(own, next) => ("enter", pair(part(own), number(next))),
            };
            let method = format_ident!("{method}");
            let call = quote!(#state.#method(#operands));
            let is_made = matches!(command, Command::Unit | Command::Copy(_));
            if is_made
                || matches!(command, Command::Offered(_) | Command::Front(_) | Command::Pop(_))
            {
                let name = fresh.next();
                code.extend(quote!(let #name = #call;));
                code.extend((is_made && is_guard).then(|| quote!(#state.spare(#name);)));
            } else {
                code.extend(quote!(#call;));
            }
        }
        (code, args)
    }
}

fn pair(first: impl ToTokens, second: impl ToTokens) -> TokenStream {
    quote!(#first, #second)
}
