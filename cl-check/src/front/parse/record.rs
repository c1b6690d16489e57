//! Structs, unions and enums.

use super::declarator::Naming;
use super::{Parsed, Parser};
use crate::base::limits;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{ENUM, Field, Kind, Record, RecordId, Scalar, Space, Type};
use crate::front::sema::Subject;
use crate::front::sema::scope::{Binding, Meaning};
use crate::front::tree::Enumerator;
use std::collections::HashMap;

#[derive(Default)]
struct Fields {
    list: Vec<Field>,
    names: HashMap<Symbol, TokenId>,
}

impl Parser<'_> {
    // record: ('struct' | 'union') attributes [tag] ['{' field* '}' attributes]
    pub(super) fn record(&mut self) -> Parsed<Type> {
        let (is_union, keyword) = (self.symbol == sym::UNION, self.advance());
        let mut attributes = self.trailing_attributes()?;
        let (tag, token) = if self.at_name() {
            (self.symbol, self.advance())
        } else {
            (sym::NONE, keyword)
        };
        let defines = self.symbol == sym::L_BRACE;
        if !defines && tag == sym::NONE {
            return self.expected("a name or `{`");
        }
        let id = self.record_for_tag(tag, token, is_union, defines);
        let ty = self.sema.tree.types.intern(Kind::Record(id));
        if !defines {
            return Ok(ty);
        }
        let (open, errors, mut fields) =
            (self.advance(), self.sema.report.errors, Fields::default());
        let pack_limit = self.packing.limit;
        let is_at_program_scope = self.sema.scopes.nesting == 0 && self.sema.unevaluated == 0;
        // The driver cannot be asked to confirm the layout of a record that the end of the text cannot name.
        if pack_limit != 0 && !is_at_program_scope {
            self.sema.tree.unmodelled.get_or_insert(token);
        }
        self.open_records.push(id);
        while self.symbol != sym::R_BRACE && !self.at_end() {
            self.apply_pragmas();
            let start = self.at;
            if !self.eat(sym::SEMI) && self.field_declaration(&mut fields).is_err() {
                self.recover(start);
            }
        }
        self.open_records.pop();
        self.close(sym::R_BRACE, open)?;
        self.attributes(&mut attributes)?;
        self.sema.check_attributes(&attributes, Subject::Other);
        if let Some(unsized_field) = fields
            .list
            .iter()
            .rev()
            .skip(1)
            .find(|field| self.sema.tree.types.size(field.ty).is_none())
        {
            self.sema.error(
                unsized_field.token,
                "only the last field can be an array without a length",
            );
        }
        let record = &mut self.sema.tree.types.records[id as usize];
        (
            record.packed,
            record.aligned,
            record.pack_limit,
            record.token,
        ) = (attributes.packed, attributes.aligned, pack_limit, token);
        record.tokens = open..self.at;
        record.is_at_program_scope = is_at_program_scope;
        record.has_errors = self.sema.report.errors > errors;
        self.sema.tree.types.complete_record(id, fields.list);
        self.sema.tree.record_order.push(id);
        self.sema.note_unpassable_field(id);
        let record = &self.sema.tree.types.records[id as usize];
        if record.size > limits::OBJECT_BYTES {
            self.sema.fatal(token, "this type is too large".to_owned());
        } else if record.depth > limits::TYPE_DEPTH {
            return self.too_deep("types", limits::TYPE_DEPTH);
        }
        Ok(ty)
    }

    fn record_for_tag(
        &mut self,
        tag: Symbol,
        token: TokenId,
        is_union: bool,
        defines: bool,
    ) -> RecordId {
        let scopes = &self.sema.scopes;
        if let Some(&old) = scopes
            .tags
            .get(tag)
            .filter(|old| !defines || scopes.is_innermost(old))
        {
            match old.meaning {
                Meaning::Record(id)
                    if self.sema.tree.types.records[id as usize].is_union == is_union =>
                {
                    if !defines
                        || !self.sema.tree.types.records[id as usize].is_complete
                            && !self.open_records.contains(&id)
                    {
                        return id;
                    }
                    self.sema.redefinition(token, old.token);
                }
                _ => {
                    _ = self.sema.error(
                        token,
                        format!(
                            "`{}` is already the tag of another kind of type",
                            self.sema.name(tag)
                        ),
                    )
                }
            }
        }
        let id = self.sema.tree.types.records.len() as RecordId;
        self.sema.tree.types.records.push(Record {
            tag,
            token,
            is_union,
            ..Record::default()
        });
        if tag != sym::NONE {
            let binding = self.sema.scopes.binding(Meaning::Record(id), token);
            self.sema.scopes.tags.bind(tag, binding);
        }
        id
    }

    // field: specifiers [declarator (',' declarator)*] ';'
    fn field_declaration(&mut self, fields: &mut Fields) -> Parsed<()> {
        if self.symbol == sym::STATIC_ASSERT {
            return self.static_assertion();
        }
        let start = self.at;
        let specifiers = self.specifiers()?;
        if specifiers.storage != sym::NONE
            || specifiers.kernel.is_some()
            || specifiers.inline.is_some()
        {
            self.sema.error(
                start,
                "a field cannot be `static`, `extern`, `typedef`, `inline` or `kernel`",
            );
        }
        if self.eat(sym::SEMI) {
            if specifiers.has_tag
                && self
                    .sema
                    .tree
                    .types
                    .record(specifiers.ty)
                    .is_some_and(|record| record.tag == sym::NONE)
            {
                self.adopt_names(specifiers.ty, fields);
                fields.list.push(Field {
                    name: sym::NONE,
                    ty: specifiers.ty,
                    token: start,
                    offset: 0,
                    align: 0,
                    aligned: specifiers.attributes.aligned,
                    packed: false,
                });
            }
            return Ok(());
        }
        loop {
            let declared = self.declarator(&specifiers, Naming::Required)?;
            if self.eat(sym::COLON) {
                self.sema
                    .error(declared.token, "OpenCL C has no bit-fields");
                self.constant("a bit-field's width")?;
            }
            if let Some(earlier) = fields.names.insert(declared.name, declared.token) {
                self.sema.redefinition(declared.token, earlier);
            }
            let ty = self.field_type(declared.ty, declared.token);
            self.sema.check_object_attributes(&declared.attributes, ty);
            self.note_enumeration_use(&specifiers, declared.token);
            fields.list.push(Field {
                name: declared.name,
                ty,
                token: declared.token,
                offset: 0,
                align: 0,
                aligned: declared.attributes.aligned,
                packed: declared.attributes.packed,
            });
            if !self.eat(sym::COMMA) {
                return self.semicolon("a field");
            }
        }
    }

    /// The fields of an anonymous struct or union share the names of the one around it.
    fn adopt_names(&mut self, anonymous: Type, fields: &mut Fields) {
        let record = self.sema.tree.types.record(anonymous);
        for field in record.map_or(Vec::new(), |record| record.fields.clone()) {
            if field.name == sym::NONE {
                self.adopt_names(field.ty, fields);
            } else if let Some(earlier) = fields.names.insert(field.name, field.token) {
                self.sema.redefinition(field.token, earlier);
            }
        }
    }

    fn field_type(&mut self, ty: Type, token: TokenId) -> Type {
        let types = &self.sema.tree.types;
        let problem = match types.kind(types.innermost(ty)) {
            Kind::Error => return ty,
            _ if ty.space != Space::Unspecified => {
                "a field cannot have an address space".to_owned()
            }
            Kind::Image(..) | Kind::Sampler | Kind::Event | Kind::Function(_) => {
                format!("a field cannot be `{}`", self.sema.spell(ty))
            }
            _ if types.size(types.element(ty).unwrap_or(ty)).is_none() => {
                format!(
                    "this field has the incomplete type `{}`",
                    self.sema.spell(ty)
                )
            }
            _ => return ty,
        };
        self.sema.error(token, problem);
        Type::ERROR
    }

    // enumeration: 'enum' attributes [tag] ['{' enumerator (',' enumerator)* [','] '}' attributes]
    pub(super) fn enumeration(&mut self, definition: &mut Option<TokenId>) -> Parsed<Type> {
        let keyword = self.advance();
        let mut attributes = self.trailing_attributes()?;
        let tag = self.at_name().then(|| (self.symbol, self.advance()));
        let old = tag.and_then(|(tag, _)| self.sema.scopes.tags.get(tag).copied());
        if self.symbol != sym::L_BRACE {
            if let Some(Binding {
                meaning: Meaning::Enum(ty),
                enumeration,
                ..
            }) = old
            {
                *definition = enumeration;
                return Ok(ty);
            }
            let Some((tag, token)) = tag else {
                return self.expected("a name or `{`");
            };
            if self.symbol != sym::SEMI {
                self.sema.error(
                    token,
                    format!("`enum {}` is not defined", self.sema.name(tag)),
                );
            }
            return Ok(Type::ERROR);
        }
        let first = self.sema.tree.enumerators.len() as u32;
        let (least, greatest) = self.enumerators()?;
        self.enumerations
            .insert(keyword, first..self.sema.tree.enumerators.len() as u32);
        self.attributes(&mut attributes)?;
        let candidates = &Scalar::ALL[if attributes.packed {
            Scalar::Char
        } else {
            Scalar::Int
        } as usize..=Scalar::Ulong as usize];
        let fits = |scalar: &&Scalar| {
            scalar.is_signed() == (least < 0)
                && scalar.range().0 <= least
                && greatest <= scalar.range().1
        };
        let ty = Type::scalar(*candidates.iter().find(fits).unwrap_or(&Scalar::Long)).with(
            if greatest <= i128::from(i32::MAX) {
                ENUM
            } else {
                0
            },
        );
        *definition = Some(keyword);
        if let Some((tag, token)) = tag {
            if let Some(old) = old.filter(|old| self.sema.scopes.is_innermost(old)) {
                self.sema.redefinition(token, old.token);
            }
            let binding = Binding {
                enumeration: *definition,
                ..self.sema.scopes.binding(Meaning::Enum(ty), token)
            };
            self.sema.scopes.tags.bind(tag, binding);
        }
        Ok(ty)
    }

    // enumerator: name ['=' constant]
    /// Declares the constants, and returns the least and greatest of them.
    fn enumerators(&mut self) -> Parsed<(i128, i128)> {
        let (open, mut value, mut least, mut greatest) = (self.advance(), 0, 0, 0);
        let mut unknown = None;
        loop {
            if !self.at_name() {
                return self.expected("the name of a constant");
            }
            let (name, token) = (self.symbol, self.advance());
            self.trailing_attributes()?;
            if self.eat(sym::EQ) {
                let given = self.conditional()?;
                unknown = self.sema.unknown(given);
                let known = self
                    .sema
                    .integer_or_unknown(given, "an enum constant's value");
                value = known.unwrap_or(value);
            }
            let holds = |scalar: &Scalar| (scalar.range().0..=scalar.range().1).contains(&value);
            let scalar = [Scalar::Int, Scalar::Uint, Scalar::Long]
                .into_iter()
                .find(holds)
                .unwrap_or(Scalar::Ulong);
            let index = self.sema.tree.enumerators.len() as u32;
            self.sema
                .unknowns
                .enumerators
                .extend(unknown.map(|unknown| (index, unknown)));
            self.sema.tree.enumerators.push(Enumerator {
                name,
                value: value as i64,
                ty: Type::scalar(scalar),
            });
            self.sema.declare(
                name,
                self.sema.scopes.binding(Meaning::Enumerator(index), token),
            );
            (least, greatest, value) = (least.min(value), greatest.max(value), value + 1);
            if !self.eat(sym::COMMA) || self.symbol == sym::R_BRACE {
                return self.close(sym::R_BRACE, open).map(|_| (least, greatest));
            }
        }
    }
}
