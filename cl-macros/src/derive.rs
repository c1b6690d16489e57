//! `#[derive(DeviceType)]`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Meta, Result};

pub fn device_type(input: DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let fields: Vec<&Field> = match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Union(data) => data.fields.named.iter().collect(),
        Data::Enum(_) => {
            let message = "an enum cannot be put on a device, because a kernel could store a value that is none of \
                           its variants; use an `i32`";
            return Err(Error::new(name.span(), message));
        }
    };
    let is_transparent = has_repr(&input, "transparent") && fields.len() == 1;
    if !is_transparent && !has_repr(&input, "C") {
        let message =
            format!("`{name}` needs `#[repr(C)]`: without it, Rust may reorder its fields");
        return Err(Error::new(name.span(), message));
    }

    let runtime = runtime_path(&input)?;
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let members: Vec<TokenStream> = fields
        .iter()
        .enumerate()
        .map(|(index, field)| match &field.ident {
            Some(name) => name.to_token_stream(),
            None => syn::Index::from(index).to_token_stream(),
        })
        .collect();
    let layout = if is_transparent {
        quote!(#(<#types as #runtime::DeviceType>::LAYOUT)*)
    } else {
        quote!(#runtime::__private::record_layout(
            ::core::mem::size_of::<Self>(),
            &[#((::core::mem::offset_of!(Self, #members), <#types as #runtime::DeviceType>::LAYOUT)),*],
        ))
    };
    let names = if is_transparent {
        quote!(#(<#types as #runtime::DeviceType>::FIELD_NAMES)*)
    } else {
        let names = members.iter().map(ToString::to_string);
        let numbers = names.map(|name| crate::field_names::number(&name));
        quote!(#runtime::__private::FieldNames(
            &[#((#numbers, <#types as #runtime::DeviceType>::FIELD_NAMES)),*],
        ))
    };
    let bounds = types.iter().map(|ty| {
        let path = runtime.clone().into_iter().map(|mut token| {
            token.set_span(token.span().located_at(ty.span()));
            token
        });
        quote_spanned!(ty.span()=> #ty: #(#path)*::DeviceType)
    });
    let (parameters, arguments, clause) = input.generics.split_for_impl();
    let own_bounds = clause.into_iter().flat_map(|clause| &clause.predicates);
    let is_generic = !input.generics.params.is_empty();
    let supertraits =
        is_generic.then(|| quote!(Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static,));
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters #runtime::DeviceType for #name #arguments
        where #(#own_bounds,)* #(#bounds,)* #supertraits
        {
            const LAYOUT: u64 = #layout;
            const FIELD_NAMES: #runtime::__private::FieldNames = #names;
        }
    })
}

fn has_repr(input: &DeriveInput, wanted: &str) -> bool {
    input.attrs.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("repr") => list
            .tokens
            .clone()
            .into_iter()
            .any(|token| matches!(token, TokenTree::Ident(word) if word == wanted)),
        _ => false,
    })
}

fn runtime_path(input: &DeriveInput) -> Result<TokenStream> {
    let mut given = None;
    for attribute in input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("device_type"))
    {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error("expected `crate = path`"));
            }
            given = Some(meta.value()?.parse::<syn::Path>()?.into_token_stream());
            Ok(())
        })?;
    }
    Ok(given.unwrap_or_else(|| {
        let name = Ident::new(&crate::manifest::runtime_name(), Span::call_site());
        quote!(::#name)
    }))
}
