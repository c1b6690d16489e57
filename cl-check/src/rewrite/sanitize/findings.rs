//! The messages made from the header of a launch's shadow memory.

use super::format::{
    EXHAUSTED_WORD, FINDING_WORDS, FORGOTTEN_WORD, HEADER_WORDS, MOST_PENDING, MOST_SITE_BITS,
    RACE_FINDING, READ, UNSET_FINDING, WHAT_BITS,
};
use super::items::Items;
use crate::base::types::Space;
use crate::facts::touch::Action;

/// The start of a launch's shadow memory.
pub type ShadowHeader = [u64; HEADER_WORDS];

/// One access in the source.
#[derive(Clone, Debug)]
pub struct Site {
    pub space: Space,
    pub action: Action,
    pub is_async_copy: bool,
    /// It writes only some lanes of a vector.
    pub is_partial: bool,
    /// As it is written, unless that is long.
    pub text: String,
    /// Its `file:line`.
    pub place: String,
    /// The number that cells know it by; 0 if it is in none.
    pub short: u64,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub name: String,
    /// The bytes from one index to the next, for each dimension.
    pub strides: Vec<u64>,
}

impl Name {
    fn element(&self, mut offset: u64) -> String {
        let mut text = self.name.clone();
        for &stride in &self.strides {
            text += &format!("[{}]", offset / stride.max(1));
            offset %= stride.max(1);
        }
        text
    }
}

/// What the findings of one sanitized copy mean.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub(super) kernel: String,
    sites: Vec<Site>,
    names: Vec<Name>,
}

/// One access that a finding tells of.
#[derive(Clone, Copy)]
struct Party<'a> {
    site: &'a Site,
    item: u64,
    /// It counted as a read.
    reads: bool,
}

impl Party<'_> {
    fn is_atomic(&self) -> bool {
        matches!(self.site.action, Action::Atomic | Action::AtomicRead)
    }

    fn deed(&self) -> String {
        let Site { text, place, .. } = self.site;
        let verb = match self.site.action {
            Action::Read => "read",
            Action::Write if self.reads => "wrote another lane of",
            Action::Write => "wrote",
            Action::Atomic => "atomically updated",
            Action::AtomicRead => "atomically read",
        };
        match text.as_str() {
            "..." => format!("{verb} it at {place}"),
            _ => format!("{verb} it (`{text}`) at {place}"),
        }
    }
}

struct Finding<'a> {
    own: Party<'a>,
    element: String,
    rival_item: u64,
    /// Its short site and what it did.
    rival: u64,
    /// The low bits of `rival_item` that are unknown.
    dropped_bits: u64,
}

impl Findings {
    /// Returns what the device's functions know the site by.
    pub(super) fn add_site(&mut self, site: Site) -> i64 {
        let number = (self.sites.len() as u64) << MOST_SITE_BITS | site.short;
        self.sites.push(site);
        number as i64
    }

    /// Returns the name's number.
    pub(super) fn add_name(&mut self, name: Name) -> u64 {
        self.names.push(name);
        self.names.len() as u64
    }

    /// The race that a launch found, if any.
    pub fn race(&self, header: &ShadowHeader, items: &Items) -> Option<String> {
        Some(self.describe_race(&self.finding(header, RACE_FINDING)?, items))
    }

    /// The read of an unset value that it found, if any.
    pub fn unset(&self, header: &ShadowHeader, items: &Items) -> Option<String> {
        Some(self.describe_unset(&self.finding(header, UNSET_FINDING)?, items))
    }

    /// What it could not check, if anything.
    pub fn caveat(&self, header: &ShadowHeader) -> Option<String> {
        let unchecked = match header[EXHAUSTED_WORD] {
            0 if header[FORGOTTEN_WORD] == 0 => return None,
            0 => format!("with its asynchronous copies beyond {MOST_PENDING} under way at once"),
            barriers => format!("within a group after its first {barriers} barriers"),
        };
        Some(format!(
            "`{}` was not checked for races {unchecked}",
            self.kernel
        ))
    }

    fn finding(&self, header: &ShadowHeader, start: usize) -> Option<Finding<'_>> {
        let words: &[u64; FINDING_WORDS] = header[start..].first_chunk()?;
        let [
            claim,
            site,
            what,
            name,
            offset,
            item,
            rival_item,
            rival,
            dropped_bits,
        ] = *words;
        if claim == 0 {
            return None;
        }
        Some(Finding {
            own: Party {
                site: self.sites.get(site as usize)?,
                item,
                reads: what == READ,
            },
            element: self
                .names
                .get((name as usize).checked_sub(1)?)?
                .element(offset),
            rival_item,
            rival,
            dropped_bits,
        })
    }

    fn describe_unset(&self, finding: &Finding, items: &Items) -> String {
        let Finding { own, element, .. } = finding;
        let (memory, advice) = match own.site.space {
            Space::Local => (
                "local memory",
                "Local memory starts without a value in each group: set it, then call \
                 `barrier(CLK_LOCAL_MEM_FENCE)`",
            ),
            _ => (
                "private memory",
                "Give it a value on every path that leads there",
            ),
        };
        let named = if element.is_empty() { "" } else { ", " };
        format!(
            "`{}` used uninitialized {memory}{named}{element}: {} {}, but nothing had set it. {advice}",
            self.kernel,
            actor(own, items, 0),
            own.deed()
        )
    }

    /// The accesses that a cell's record may stand for: one, unless the kernel has very many.
    fn rivals<'a>(&'a self, finding: &Finding) -> Vec<Party<'a>> {
        let reads = finding.rival % (1 << WHAT_BITS) == READ;
        let mut rivals = Vec::new();
        for site in &self.sites {
            let fits = site.is_partial
                || site.action == Action::AtomicRead
                || reads == (site.action == Action::Read);
            if fits
                && site.space == finding.own.site.space
                && site.short == finding.rival >> WHAT_BITS
            {
                rivals.push(Party {
                    site,
                    item: finding.rival_item,
                    reads,
                });
            }
        }
        rivals
    }

    fn describe_race(&self, finding: &Finding, items: &Items) -> String {
        let own = finding.own;
        let rivals = self.rivals(finding);
        let rival = rivals.first().copied().unwrap_or(own);
        let deeds: Vec<String> = rivals.iter().map(Party::deed).collect();
        format!(
            "`{}` has a data race on {} in {} memory: {} {}, and {} {}. {}. \
             If it is intended, write `#pragma cl_kernel allow_races({})` in the kernel",
            self.kernel,
            finding.element,
            own.site.space.name(),
            actor(&rival, items, finding.dropped_bits),
            deeds.join(" or "),
            actor(&own, items, 0),
            own.deed(),
            advice(rival, own, items),
            finding.element.split('[').next().unwrap_or_default()
        )
    }
}

fn actor(party: &Party, items: &Items, dropped_bits: u64) -> String {
    let name = items.name(party.item);
    match dropped_bits {
        _ if party.site.is_async_copy => {
            format!("an asynchronous copy by the group of work-item {name}")
        }
        0 => format!("work-item {name}"),
        _ => format!(
            "work-item {name} or one of the next {}",
            (1u64 << dropped_bits) - 1
        ),
    }
}

fn advice(earlier: Party, later: Party, items: &Items) -> String {
    let barrier = match later.site.space {
        Space::Local => "`barrier(CLK_LOCAL_MEM_FENCE)`",
        _ => "`barrier(CLK_GLOBAL_MEM_FENCE)`",
    };
    let either = |holds: fn(&Party) -> bool| holds(&earlier) || holds(&later);
    let is_one_group = items.may_share_a_group(earlier.item, later.item);
    let both_write = !either(|party| party.reads || party.is_atomic());

    if either(|party| party.reads && party.site.is_partial) {
        "Compilers store a whole vector to set one lane: write the lane through a pointer to its \
         scalar type"
            .to_owned()
    } else if earlier.site.is_async_copy && is_one_group {
        "Call `wait_group_events` with the copy's event first".to_owned()
    } else if later.site.is_async_copy && is_one_group {
        format!("Call {barrier} before the copy")
    } else if either(|party| party.is_atomic()) && is_one_group && items.knows_groups() {
        format!("Make both atomic, or put {barrier} between them")
    } else if either(|party| party.is_atomic()) {
        "Make both atomic, or move one to a launch of its own".to_owned()
    } else if both_write && std::ptr::eq(earlier.site, later.site) {
        "They wrote different values: give each work-item an element of its own, or use an atomic \
         function"
            .to_owned()
    } else if is_one_group && items.knows_groups() {
        format!("Put {barrier} between them; a barrier orders only the memory that its flags name")
    } else {
        "No barrier orders different groups: write to another buffer, use an atomic function, or \
         split the kernel into two launches"
            .to_owned()
    }
}
