//! Random operations on several queues, against a model that learns of each fault at once.

use crate::common::device;
use crate::common::random::Random;
use crate::mock::{HOST_UNIFIED_MEMORY, with_mock};
use crate::{add, gather};
use cl_kernel::{Buffer, Device, Error, Event, Result};
use std::ops::Range;

const QUEUES: usize = 3;
const BUFFERS: usize = 5;
const LEN: usize = 6;
const STEPS: usize = 600;
/// Each faulty launch reads at an index of its own, from this one up.
const FIRST_FAULT: i32 = 1000;

/// A value, or the fault that spoils it.
type Element = std::result::Result<i32, i32>;

struct World {
    random: Random,
    queues: Vec<Device>,
    buffers: Vec<Buffer<i32>>,
    /// The numbers from 0 up, for launches to take their indices from without waiting.
    indices: Buffer<i32>,
    events: Vec<(Event, Option<i32>)>,
    model: Model,
}

#[derive(Default)]
struct Model {
    elements: Vec<[Element; LEN]>,
    /// Since the last `finish` of each queue.
    faults: [Vec<i32>; QUEUES],
    reported: Vec<i32>,
}

fn first_fault(elements: &[Element]) -> Option<i32> {
    elements.iter().find_map(|element| element.err())
}

impl Model {
    /// Asserts that the result is this fault, or no error.
    #[track_caller]
    fn expect<T>(&mut self, result: Result<T>, fault: Option<i32>) -> Option<T> {
        match (result, fault) {
            (Ok(value), None) => return Some(value),
            (Err(Error::Fault(text)), Some(fault)) if text.contains(&format!("x[{fault}]")) => {
                self.reported.push(fault)
            }
            (result, _) => panic!("expected {fault:?}, got {:?}", result.err()),
        }
        None
    }

    fn finish(&mut self, queue: usize) -> Option<i32> {
        let faults = std::mem::take(&mut self.faults[queue]);
        faults.into_iter().find(|fault| {
            !self.reported.contains(fault) || self.elements.as_flattened().contains(&Err(*fault))
        })
    }
}

impl World {
    fn new(seed: u64) -> Result<Self> {
        let queues: Vec<Device> = (0..QUEUES).map(|_| device()).collect();
        let buffers = (0..BUFFERS).map(|index| queues[index % QUEUES].zeros(LEN));
        let indices: Vec<i32> = (0..FIRST_FAULT + STEPS as i32).collect();
        Ok(Self {
            random: Random::new(seed),
            buffers: buffers.collect::<Result<_>>()?,
            indices: queues[0].upload(&indices)?,
            queues,
            events: Vec::new(),
            model: Model {
                elements: vec![[Ok(0); LEN]; BUFFERS],
                ..Model::default()
            },
        })
    }

    fn step(&mut self, step: i32) -> Result<()> {
        let queue = self.random.below(QUEUES);
        let target = self.random.below(BUFFERS);
        let source = (target + 1 + self.random.below(BUFFERS - 1)) % BUFFERS;
        let start = self.random.below(LEN);
        let range = start..start + 1 + self.random.below(LEN - start);
        let mut part = self.buffers[target].slice_mut(range.clone());
        let elements = &mut self.model.elements[target][range.clone()];

        match self.random.below(12) {
            0 => {
                elements.fill(Ok(step));
                part.fill(step)?;
            }
            1 => {
                elements.fill(Ok(-step));
                part.write(&vec![-step; range.len()])?;
            }
            2 => {
                let fault = first_fault(elements);
                for element in elements {
                    *element = fault.map_or(element.map(|value| value + 1), Err);
                }
                self.queues[queue].launch(range.len(), add(1, &mut part))?;
            }
            3 | 4 => {
                let fault = first_fault(elements);
                let expected: Vec<i32> = elements.iter().flatten().copied().collect();
                if let Some(values) = self.model.expect(part.to_vec(), fault) {
                    assert_eq!(values, expected);
                }
            }
            5 => self.copy(source, target, range)?,
            6 => self.gather(queue, source, target, start, Some(FIRST_FAULT + step))?,
            7..=9 => self.gather(queue, source, target, start, None)?,
            10 if !self.events.is_empty() => {
                let (event, fault) = &self.events[self.random.below(self.events.len())];
                self.model.expect(event.wait(), *fault);
            }
            _ => {
                // Which faults still mark a buffer depends on the launches of the other queues.
                for other in &self.queues {
                    other.event()?.wait()?;
                }
                let fault = self.model.finish(queue);
                self.model.expect(self.queues[queue].finish(), fault);
            }
        }
        Ok(())
    }

    fn copy(&mut self, source: usize, target: usize, range: Range<usize>) -> Result<()> {
        let read = self.model.elements[source];
        let fault = first_fault(&read[range.clone()]);
        for index in range.clone() {
            self.model.elements[target][index] = fault.map_or(read[index], Err);
        }
        let [source, target] = self.buffers.get_disjoint_mut([source, target]).unwrap();
        target
            .slice_mut(range.clone())
            .copy_from(&source.slice(range))
    }

    /// Copies the element at `at` with a guarded launch, unless that has a fault of its own.
    fn gather(
        &mut self,
        queue: usize,
        source: usize,
        target: usize,
        at: usize,
        fault: Option<i32>,
    ) -> Result<()> {
        let read = self.model.elements[source][at];
        self.model.elements[target][at] = read.and_then(|value| fault.map_or(Ok(value), Err));
        self.model.faults[queue].extend(fault);

        let [source, target] = self.buffers.get_disjoint_mut([source, target]).unwrap();
        let index = self.indices.slice(fault.unwrap_or(0) as usize..);
        let x = source.slice(at..=at);
        let mut out = target.slice_mut(at..=at);
        let launch = gather(&index, &x, &mut out);
        if self.random.below(3) > 0 {
            return self.queues[queue].launch(1, launch);
        }
        let event = self.queues[queue].launch_with_event(1, launch)?;
        self.events.push((event, fault));
        Ok(())
    }
}

fn check(seeds: Range<u64>) {
    for seed in seeds {
        println!("seed {seed}");
        let mut world = World::new(seed).unwrap();
        for step in 0..STEPS as i32 {
            world.step(step).unwrap();
        }
        assert!(world.model.reported.len() > 10);
    }
}

#[test]
fn the_journal_agrees_with_the_model() {
    check(0..20);
}

#[test]
fn so_it_does_when_the_mock_makes_it_read_its_logs_back() {
    with_mock(|mock| {
        mock.answer(HOST_UNIFIED_MEMORY, &[0; 4]);
        check(20..30);
    });
}
