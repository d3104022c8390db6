//! Writes all steps of a connector whose size is known.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use reo_automata::StepSet;
use reo_automata::compose::{ComposedStep, Influence};
use reo_automata::fold::{Edge, Folded, FoldedStep};
use reo_automata::verify::Connector;

use super::writer::{Writer, number};
use crate::tokens::private;

/// A constant expression of type `Program`.
pub fn program(connector: Connector, hidden: &TokenStream) -> TokenStream {
    let Connector { net, steps, .. } = connector;
    let folded = connector.fold();
    let mut influence = Influence::new(net, steps);
    influence.fold(&folded.steps);
    let Influence { triggers, enables, disables, contested } = influence;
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
    let [state, step, arbiter, interlude] = ["state", "step", "arbiter", "interlude"].map(private);
    let writer =
        Writer { net, hidden, state: &state, part: &|it| number(it.0).into_token_stream() };
    let arms = Arms { writer, folded: &folded };
    let (mut tests, mut moves) = (Vec::new(), Vec::new());
    for (at, (cut, own)) in steps.iter().zip(&folded.steps).enumerate() {
        if own.is_scheduled() {
            let (at, test, fire) = (index(at), arms.is_enabled(cut, own), arms.fire(own));
            tests.push(quote!(#at => #test,));
            moves.push(quote!(#at => { #fire }));
        }
    }
    let (fingerprint, contested) = (net.fingerprint(), set(contested));
    let regions = index(folded.regions.len());
    let queues = folded.queues.iter().map(|row| {
        let buffers = row.iter().map(|buffer| number(buffer.0));
        quote!(&[#(#buffers),*])
    });
    quote! {
        #hidden::Program {
            fingerprint: #fingerprint,
            regions: #regions,
            queues: &[#(#queues),*],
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
                    |#state, #step| match #step { #(#tests)* _ => false },
                    |#state, #step| match #step { #(#moves)* _ => {} },
                );
            },
        }
    }
}

fn index(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// Writes the two arms of each step. Where it meets a region, it matches on the region's state.
struct Arms<'a> {
    writer: Writer<'a>,
    folded: &'a Folded,
}

impl Arms<'_> {
    fn slot(&self, region: usize) -> Literal {
        index(self.writer.net.part_count() + region)
    }

    fn is_enabled(&self, cut: &ComposedStep, step: &FoldedStep) -> TokenStream {
        let (state, mut choices) = (self.writer.state, cut.choices.clone());
        let mut conditions = Vec::new();
        for (region, edges) in &step.edges {
            choices.retain(|choice| !self.folded.regions[*region].parts.contains(&choice.part));
            let (slot, sources) = (self.slot(*region), edges.iter().map(|edge| index(edge.from)));
            conditions.push(quote!(::core::matches!(#state.level(#slot), #(#sources)|*)));
        }
        conditions.extend(self.writer.needs(&choices).into_iter().chain(self.writer.guards(cut)));
        quote!(true #(&& #conditions)*)
    }

    fn fire(&self, step: &FoldedStep) -> TokenStream {
        let (state, next) = (self.writer.state, private("next"));
        let mut code = self.writer.moves(&step.commands);
        for (region, edges) in &step.edges {
            let (last, others) = edges.split_last().expect("the step is scheduled");
            let sources = others.iter().map(|edge| index(edge.from));
            let (others, last) = (others.iter().map(|edge| self.follow(edge)), self.follow(last));
            let slot = self.slot(*region);
            code.extend(quote! {
                let #next = match #state.level(#slot) { #(#sources => #others,)* _ => #last };
                #state.enter(#slot, #next);
            });
        }
        code
    }

    /// An expression that fires an edge's folded steps, and gives its target.
    fn follow(&self, edge: &Edge) -> TokenStream {
        let commands = edge.folded.iter().map(|&step| &self.folded.steps[step].commands);
        let moves: TokenStream = commands.map(|commands| self.writer.moves(commands)).collect();
        let target = index(edge.to);
        if moves.is_empty() { quote!(#target) } else { quote!({ #moves #target }) }
    }
}
