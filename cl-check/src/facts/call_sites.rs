//! Leads from a line of a shipped header back to the user's own.

use super::coverage::Assessment;
use crate::base::text::token::TokenId;
use crate::ir::StatementKind;
use std::collections::BTreeSet;

const MOST_NAMED_CALLS: usize = 4;

impl Assessment<'_> {
    /// The `FILE:LINE` of a fault. In a shipped header, those of the calls that lead there follow.
    pub fn place_of_fault(&self, token: TokenId) -> String {
        let place = self.syntax.file_and_line(token);
        if !self.syntax.is_shipped(token) {
            return place;
        }
        let mut calls = Vec::new();
        for call in self.users_calls_to(token) {
            calls.push(self.syntax.file_and_line(call));
        }
        calls.dedup();
        if calls.len() > MOST_NAMED_CALLS {
            calls.truncate(MOST_NAMED_CALLS);
            calls.push("a later line".to_owned());
        }
        format!("{place}, called from {}", calls.join(" or "))
    }

    /// Those in the kernel and its helpers that can reach this token of a shipped function.
    fn users_calls_to(&self, token: TokenId) -> BTreeSet<TokenId> {
        let reach = &self.reach;
        let start = |&member: &_| reach.function(member).token;
        let earlier = reach.all().into_iter().filter(|one| start(one) <= token);
        let owner = earlier.max_by_key(start);

        let mut leading_there = BTreeSet::from_iter(owner);
        let mut calls = BTreeSet::new();
        for member in reach.all() {
            let caller = reach.function(member);
            for statement in caller.statements.items() {
                if let StatementKind::Call { callee, .. } = statement.kind
                    && leading_there.contains(&reach.member(callee))
                {
                    if self.syntax.is_shipped(caller.token) {
                        leading_there.insert(member);
                    } else {
                        calls.insert(statement.span.token);
                    }
                }
            }
        }
        calls
    }
}
