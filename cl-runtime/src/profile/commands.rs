//! The commands of one operation on a timed queue, and their time.

use crate::Result;
use crate::driver::{EventObject, Moment};
use std::ops::Range;
use std::sync::Arc;

/// One or more, in their order.
#[derive(Clone)]
pub struct Commands(Arc<[Arc<EventObject>]>);

impl Commands {
    pub fn new(events: &[Arc<EventObject>]) -> Option<Self> {
        (!events.is_empty()).then(|| Self(events.into()))
    }

    pub fn first(&self) -> &EventObject {
        &self.0[0]
    }

    pub fn last(&self) -> &EventObject {
        &self.0[self.0.len() - 1]
    }

    /// By the device's clock, as if there were no gaps between them: PoCL compiles in those. They
    /// have ended.
    pub fn nanoseconds(&self) -> Result<Range<u64>> {
        let mut span: Option<Range<u64>> = None;
        for event in self.0.iter() {
            let start = event.nanoseconds(Moment::Start)?;
            let time = event.nanoseconds(Moment::End)?.saturating_sub(start);
            span.get_or_insert(start..start).end += time;
        }
        Ok(span.unwrap_or_default())
    }
}
