//! Writes `Name::stepper` and the type that it returns.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::step::step_function;
use crate::emit::{Emitter, ours};
use crate::resolve::{Header, Machine};
use crate::syntax::{Form, Port};
use crate::tokens::free_names::located;
use crate::tokens::{name, private};

pub fn stepper_name(dataflow: &Ident) -> Ident {
    format_ident!("{}Stepper", name(dataflow), span = dataflow.span())
}

/// The items beside a dataflow's struct. Other definitions have none.
pub(in super::super) fn stepper(emitter: &Emitter) -> TokenStream {
    let Emitter { definition, private: rt, .. } = emitter;
    if definition.syntax.form != Form::Dataflow {
        return TokenStream::new();
    }
    let Header { name: own, parameters, inputs, outputs, .. } = Header::unchecked(definition);
    let stepper = ours(&stepper_name(own));
    let (vis, half) = (&definition.syntax.vis, &definition.generics.on_struct);
    let (generics, declared, applied, predicates) =
        (&half.params, half.declared(), half.applied(), &half.predicates);
    let bounded = quote!(#stepper<#(#applied),*> where #(#predicates,)*);

    // A dataflow with an error still gets these items, which spares its users further errors.
    let dataflow = definition.machine.as_ref().and_then(Machine::as_dataflow);
    let build = match dataflow.filter(|_| emitter.has_code).map(|it| step_function(it, rt)) {
        Some(step) => quote!(#stepper { __step: #step }),
        None => quote!(let _ = (#(#parameters,)*); ::core::unreachable!()),
    };
    let (lints, header) = (
        definition.syntax.lint_levels(),
        emitter.bare_impl_header(emitter.own_struct(), None, &[]),
    );
    let (params, bounds) = (emitter.params(), emitter.constructor_bounds());
    let on_function = definition.generics.on_new.declared();

    let optional = |port: &Port| {
        let ty = &port.ty;
        quote!(::core::option::Option<#ty>)
    };
    let [taken, given] =
        [&inputs, &outputs].map(|ports| ports.iter().map(|it| optional(it)).collect::<Vec<_>>());
    let allows = emitter.allows();
    let method = step_method(&inputs, &outputs, rt);
    let doc = format!("The dataflow [`{}`] as a plain value, without ports.", name(own));
    let (title, formatter) = (stepper.to_string(), private("formatter"));
    quote! {
        #[doc = #doc] #allows
        #vis struct #stepper<#(#generics),*> where #(#predicates,)* {
            #[doc(hidden)]
            pub __step: #rt::StepFunction<(#(#taken,)*), (#(#given,)*)>,
        }

        #lints #header {
            /// Gives the dataflow as a plain value, which runs one instant at each call of `step`.
            #[must_use]
            pub fn stepper<#(#on_function),*>(#(#params),*) -> #stepper<#(#applied),*> #bounds {
                #build
            }
        }

        #allows impl<#(#declared),*> #bounded { #method }

        #allows impl<#(#declared),*> ::core::fmt::Debug for #bounded {
            fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #formatter.debug_struct(#title).finish_non_exhaustive()
            }
        }
    }
}

/// Within a step function every port is an `Option`. To users only the sampled ones are.
fn step_method(inputs: &[&Port], outputs: &[&Port], rt: &TokenStream) -> TokenStream {
    let variable = |port: &&Port| {
        let mut name = port.name.clone();
        name.set_span(located(name.span()));
        name
    };
    let ty = |&Port { ty, clock, .. }: &&Port| match clock {
        Some(_) => quote!(::core::option::Option<#ty>),
        None => quote!(#ty),
    };
    let convert = |port: &&Port, function: TokenStream| {
        let name = variable(port);
        if port.clock.is_some() { quote!(#name) } else { quote!(#function(#name)) }
    };
    let (names, types) = (inputs.iter().map(variable), inputs.iter().map(ty));
    let arguments = inputs.iter().map(|port| convert(port, quote!(::core::option::Option::Some)));
    let (results, result_types) = (outputs.iter().map(variable), outputs.iter().map(ty));
    let values = outputs.iter().map(|port| convert(port, quote!(#rt::present)));
    let (result_type, value) = match outputs {
        [_] => (quote!(#(#result_types)*), quote!(#(#values)*)),
        _ => (quote!((#(#result_types),*)), quote!((#(#values),*))),
    };
    let panics = inputs.iter().any(|port| port.clock.is_some()).then(|| {
        quote! {
            ///
            /// A sampled input is ignored if it is not due.
            ///
            /// # Panics
            ///
            /// If a sampled input is due and is `None`.
        }
    });
    quote! {
        /// Runs one instant: takes the inputs and gives the outputs, each in the order declared.
        #panics
        #[track_caller]
        pub fn step(&mut self, #(#names: #types),*) -> #result_type {
            let (#(#results,)*) = self.__step.step((#(#arguments,)*));
            #value
        }
    }
}
