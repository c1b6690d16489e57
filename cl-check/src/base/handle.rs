//! Typed indices, and the arenas that they point into.
//!
//! A proc macro runs this unoptimised, so the accessors are forced inline and go through slices.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeInclusive};

/// The position of one `T` in its [`Arena`].
pub struct Handle<T> {
    index: u32,
    target: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    #[inline(always)]
    pub const fn at(index: usize) -> Self {
        Self {
            index: index as u32,
            target: PhantomData,
        }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.index.cmp(&other.index)
    }
}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> std::fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.index.fmt(f)
    }
}

/// Neighbours in one [`Arena`]. Iterating gives their handles, and borrows nothing.
pub struct List<T> {
    start: u32,
    end: u32,
    target: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self::between(0, 0);

    #[inline(always)]
    const fn between(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
            target: PhantomData,
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn at(self, position: usize) -> Handle<T> {
        debug_assert!(position < self.len());
        Handle::at(self.start as usize + position)
    }
}

impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.start == other.start && self.end == other.end
    }
}

impl<T> Copy for List<T> {}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

pub struct Handles<T>(List<T>);

impl<T> IntoIterator for List<T> {
    type Item = Handle<T>;
    type IntoIter = Handles<T>;

    #[inline(always)]
    fn into_iter(self) -> Handles<T> {
        Handles(self)
    }
}

impl<T> Iterator for Handles<T> {
    type Item = Handle<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Handle<T>> {
        if self.0.start == self.0.end {
            return None;
        }
        self.0.start += 1;
        Some(Handle::at(self.0.start as usize - 1))
    }
}

impl<T> DoubleEndedIterator for Handles<T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Handle<T>> {
        if self.0.start == self.0.end {
            return None;
        }
        self.0.end -= 1;
        Some(Handle::at(self.0.end as usize))
    }
}

/// Items that are only ever added, so that their handles stay valid.
#[derive(Clone, Debug)]
pub struct Arena<T> {
    items: Vec<T>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            items: Vec::with_capacity(capacity),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The handle that the next item will get.
    #[inline(always)]
    pub fn next_handle(&self) -> Handle<T> {
        Handle::at(self.items.len())
    }

    #[inline(always)]
    pub fn add(&mut self, item: T) -> Handle<T> {
        let handle = self.next_handle();
        self.items.push(item);
        handle
    }

    pub fn add_all(&mut self, items: &[T]) -> List<T>
    where
        T: Copy,
    {
        let start = self.items.len();
        self.items.extend_from_slice(items);
        List::between(start, self.items.len())
    }

    #[inline(always)]
    pub fn handles(&self) -> List<T> {
        List::between(0, self.items.len())
    }

    #[inline(always)]
    pub fn items(&self) -> &[T] {
        self.items.as_slice()
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: Handle<T>) -> &T {
        &self.items.as_slice()[handle.index as usize]
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        &mut self.items.as_mut_slice()[handle.index as usize]
    }
}

impl<T> Index<List<T>> for Arena<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: List<T>) -> &[T] {
        &self.items.as_slice()[list.start as usize..list.end as usize]
    }
}

/// One `V` for each item of an arena of `T`.
#[derive(Clone)]
pub struct Table<T, V> {
    values: Box<[V]>,
    key: PhantomData<fn() -> T>,
}

impl<T, V: Clone> Table<T, V> {
    pub fn new(len: usize, value: V) -> Self {
        Self {
            values: vec![value; len].into(),
            key: PhantomData,
        }
    }

    pub fn fill(&mut self, handles: RangeInclusive<Handle<T>>, value: V) {
        self.values[handles.start().index()..=handles.end().index()].fill(value);
    }
}

impl<T, V> Index<Handle<T>> for Table<T, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, handle: Handle<T>) -> &V {
        &self.values[handle.index as usize]
    }
}

impl<T, V> IndexMut<Handle<T>> for Table<T, V> {
    #[inline(always)]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut V {
        &mut self.values[handle.index as usize]
    }
}
