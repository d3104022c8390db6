//! Writes the composed steps as straight-line code: a test for each, and the moves that fire it.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use reo_automata::StepSet;
use reo_automata::compose::{ComposedStep, Influence};
use reo_automata::net::{Condition, Net, PartId};
use reo_automata::plan::{Command, Register};

use crate::flatten::Flat;
use crate::tokens::private;

/// A constant expression of type `Program`, if the steps were few enough to list.
pub(super) fn program(flat: &Flat, hidden: &TokenStream) -> Option<TokenStream> {
    let (net, steps) = (&flat.net, flat.steps.as_ref()?);
    let Influence { triggers, enables, disables, contested } = Influence::new(net, steps);
    let (set_type, words) = (private("Set"), steps.len().div_ceil(64).max(1));
    let set = |steps: StepSet| {
        let words = steps.0.map(Literal::u64_unsuffixed);
        quote!(#set_type([#(#words),*]))
    };
    let [triggers, enables, disables] =
        [triggers, enables, disables].map(|sets| sets.into_iter().map(set));
    let has_preferences = net.parts().any(|part| net.kind(part).has_preference());
    let ranks = steps.iter().filter(|_| has_preferences).map(|step| {
        let choices = step.choices.iter().filter(|choice| net.kind(choice.part).has_preference());
        let ranks = choices
            .map(|choice| [choice.part.0, choice.alternative].map(number))
            .map(|[part, rank]| quote!((#part, #rank)));
        quote!(&[#(#ranks),*])
    });
    let writer = Writer { net, hidden, state: private("state") };
    let (state, step) = (&writer.state, private("step"));
    let numbers: Vec<Literal> = (0..steps.len()).map(Literal::usize_unsuffixed).collect();
    let (tests, moves) = (
        steps.iter().map(|step| writer.is_enabled(step)),
        steps.iter().map(|step| writer.commands(&step.commands, false).0),
    );
    let (fingerprint, contested) = (net.fingerprint(), set(contested));
    let [arbiter, interlude] = ["arbiter", "interlude"].map(private);
    Some(quote! {
        #hidden::Program {
            fingerprint: #fingerprint,
            run: |#state, #arbiter, #interlude| {
                use #hidden::StepSet as #set_type;
                #hidden::Steps::run::<#words>(
                    &#hidden::Steps {
                        triggers: &[#(#triggers),*],
                        effects: &[#((#enables, #disables)),*],
                        contested: #contested,
                        ranks: &[#(#ranks),*],
                    },
                    #state,
                    #arbiter,
                    #interlude,
                    |#state, #step| match #step { #(#numbers => #tests,)* _ => false },
                    |#state, #step| match #step { #(#numbers => { #moves })* _ => {} },
                );
            },
        }
    })
}

fn number(value: u32) -> Literal {
    Literal::u32_unsuffixed(value)
}

fn part(part: PartId) -> Literal {
    number(part.0)
}

fn register(register: Register) -> Ident {
    private(&format!("v{}", register.0))
}

struct Writer<'a> {
    net: &'a Net,
    hidden: &'a TokenStream,
    state: Ident,
}

impl Writer<'_> {
    fn is_enabled(&self, step: &ComposedStep) -> TokenStream {
        let state = &self.state;
        let mut conditions = Vec::new();
        // Ports have the highest numbers, and are the likeliest to fail.
        for choice in step.choices.iter().rev() {
            let (own, transition) =
                (part(choice.part), self.net.transition(choice.part, choice.alternative));
            conditions.extend(transition.needs.map(|need| match need {
                Condition::Pending | Condition::HasValue => quote!(#state.has(#own)),
                Condition::HasRoom => quote!(#state.has_room(#own)),
                Condition::State(wanted) => quote!(#state.is_in(#own, #wanted)),
            }));
            let closed = transition.closed;
            conditions.extend((closed != 0).then(|| quote!(#state.has_ended(#own, #closed))));
        }
        for test in &step.tests {
            let (code, args) = self.commands(&test.commands, true);
            let (own, number, outcome) = (part(test.part), test.guard.test, test.guard.outcome);
            conditions
                .push(quote!({ #code #state.test(#own, #number, &[#(#args),*]) == #outcome }));
        }
        quote!(true #(&& #conditions)*)
    }

    /// The statements for some commands, and the arguments that are left at the end. For a guard,
    /// whatever they make is on loan.
    fn commands(&self, commands: &[Command], is_guard: bool) -> (TokenStream, Vec<Ident>) {
        let (state, hidden) = (&self.state, self.hidden);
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
                Command::Offered(own) => ("offered", part(own).into_token_stream()),
                Command::Front(own) => ("front", part(own).into_token_stream()),
                Command::Pop(own) => ("pop", part(own).into_token_stream()),
                Command::Accept(own) => ("accept", part(own).into_token_stream()),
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
