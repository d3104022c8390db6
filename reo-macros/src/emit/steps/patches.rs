//! Writes the steps that do not depend on a connector's size. Their code gets its parts as an argument.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use reo_automata::compose::ComposedStep;
use reo_automata::net::{Net, PartId};

use super::writer::Writer;
use crate::flatten::ComposedPatch;
use crate::tokens::private;

/// A constant expression of type `Patches`.
pub fn patches(patches: &[ComposedPatch], hidden: &TokenStream) -> TokenStream {
    // A step is in the patch of each of its buffers and ports, and is written once for all.
    let (mut routines, mut texts, mut menus) = (Vec::new(), Vec::new(), Vec::new());
    for ComposedPatch { outline, net, steps } in patches {
        let items = steps.iter().map(|(step, places)| {
            let code = routine(net, step, hidden);
            let text = code.to_string();
            let number = texts.iter().position(|known| *known == text).unwrap_or_else(|| {
                routines.push(code);
                texts.push(text);
                texts.len() - 1
            });
            let number = Literal::usize_unsuffixed(number);
            let places = places.iter().copied().map(Literal::usize_unsuffixed);
            quote!((#number, &[#(#places),*]))
        });
        let outline = outline.0;
        menus.push(quote!((#outline, &[#(#items),*])));
    }
    quote!(#hidden::Patches { routines: &[#(#routines),*], menus: &[#(#menus),*] })
}

fn routine(net: &Net, step: &ComposedStep, hidden: &TokenStream) -> TokenStream {
    let [state, choices] = ["state", "choices"].map(private);
    let part = |part: PartId| {
        let place = step.choices.iter().position(|choice| choice.part == part);
        let place = Literal::usize_unsuffixed(place.expect("a step names only its own parts"));
        quote!(#choices[#place].part.0)
    };
    let writer = Writer { net, hidden, state: &state, part: &part };
    let guards = writer.guards(step);
    let (moves, touches) = (writer.moves(&step.commands), writer.touches(&step.commands));
    quote! {
        #hidden::Routine {
            passes: |#state, #choices| true #(&& #guards)*,
            fire: |#state, #choices| { #moves #touches },
        }
    }
}
