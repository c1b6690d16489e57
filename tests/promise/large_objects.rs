//! Objects of any size are checked by the bytes accessed, and inner arrays by their lengths.

use crate::support::{assert_faults, fenced, fenced_by};
use cl_kernel::cl_kernel;

#[test]
fn one_member_of_a_large_struct() {
    cl_kernel! {
        typedef struct { uint length; uint words[2048]; } record_t;
        __kernel void lengths(__global const record_t *records, __global uint *out) {
            out[get_global_id(0)] = records[get_global_id(0)].length;
        }
    }
    let records = [5, 6, 7].map(|length| record_t {
        length,
        words: [9; 2048],
    });
    let run = |len: usize| {
        fenced_by(u32::MAX, &[0; 3], |device, out| {
            device.launch(3, lengths(&device.upload(&records[..len])?, out))
        })
    };
    assert_eq!(run(3).unwrap(), [5, 6, 7]);
    assert_faults(run(2), &["read records[2], but records has 2 elements"]);
}

#[test]
fn atomics_in_a_large_struct() {
    cl_kernel! {
        typedef struct { uint total; uint bins[1024]; } Histogram;
        kernel void count(global Histogram* h, global const ushort* x) {
            atomic_inc(&h->bins[x[get_global_id(0)] & 1023]);
            atomic_inc(&h->total);
        }
    }
    let values = [0, 1023, 1024, 5000];
    let mut expected = Histogram::default();
    for value in values {
        expected.bins[usize::from(value) % 1024] += 1;
        expected.total += 1;
    }
    let run = |histograms: &[Histogram]| {
        fenced_by(Histogram::default(), histograms, |device, h| {
            device.launch(4, count(h, &device.upload(&values)?))
        })
    };
    assert_eq!(run(&[Histogram::default()]).unwrap(), [expected]);
    assert_faults(run(&[]), &["h[0], but h has 0 elements"]);
}

#[test]
fn a_large_struct_copied_whole() {
    cl_kernel! {
        typedef struct { int words[1500]; } Block;
        kernel void copy(global int* out, global const Block* in, global const int* at) {
            ((global Block*)out)[at[0]] = in[at[1]];
        }
    }
    let block = Block {
        words: std::array::from_fn(|index| index as i32),
    };
    let run = |len, at: [i32; 2]| {
        fenced(len, |device, out| {
            device.launch(
                1,
                copy(out, &device.upload(&[block])?, &device.upload(&at)?),
            )
        })
    };
    assert_eq!(run(1500, [0, 0]).unwrap(), block.words);
    assert_faults(run(1499, [0, 0]), &["but out has 1499 elements"]);
    assert_faults(run(1500, [-1, 0]), &["but out has 1500 elements"]);
    assert_faults(run(1500, [0, 1]), &["read in[1], but in has 1 element"]);
}

#[test]
fn large_private_and_local_structs_behind_pointers() {
    cl_kernel! {
        typedef struct { int words[1100]; int last; } State;
        void set_private(State* state, int i) { state->words[i] = 3; }
        void set_local(local State* state, int i) { state->words[i] = 4; }
        kernel void set_both(global int* out, int i, int j) {
            local State shared;
            State own;
            set_private(&own, i);
            set_local(&shared, j);
            out[0] = own.words[1099] + shared.words[1099];
        }
    }
    let run = |i, j| fenced(1, |device, out| device.launch(1, set_both(out, i, j)));
    assert_eq!(run(1099, 1099).unwrap(), [7]);
    assert_faults(run(1100, 1099), &["words[1100]", "has 1100 elements"]);
    assert_faults(run(1099, 1100), &["words[1100]", "has 1100 elements"]);
}

#[test]
fn a_last_record_that_is_cut_short() {
    cl_kernel! {
        typedef struct { int length; int data[16]; } Packet;
        kernel void stamp(global int* words, int i) {
            global Packet* packet = (global Packet*)words;
            packet->length = 1;
            packet->data[i] = 7;
        }
    }
    let run = |i| fenced(2, |device, words| device.launch(1, stamp(words, i)));
    assert_eq!(run(0).unwrap(), [1, 7]);
    assert_faults(run(1), &["wrote words[2], but words has 2 elements"]);
}

#[test]
fn an_inner_array_of_one_element() {
    cl_kernel! {
        #define CHANNELS 1
        typedef struct { int sum[CHANNELS]; int count; } Pixel;
        kernel void add(global Pixel* pixels, int channel) { pixels[0].sum[channel] = 3; }
    }
    let pixel = |sum| Pixel {
        sum: [sum],
        count: 0,
    };
    let run = |channel| {
        fenced_by(pixel(-1), &[pixel(0)], |device, pixels| {
            device.launch(1, add(pixels, channel))
        })
    };
    assert_eq!(run(0).unwrap(), [pixel(3)]);
    // `sum` is not the last field, so it is no flexible array.
    assert_faults(run(1), &["sum[1]", "has 1 element"]);
}
