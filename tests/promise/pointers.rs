//! Pointers in private structs, in arrays and behind other pointers: each keeps its own bounds.

use crate::support::{assert_faults, fenced, fenced_by, isolated, one_group};
use cl_kernel::{Float4, Local, cl_kernel};

cl_kernel! {
    #define STORE a[i] = 1

    typedef struct { global int* data; int length; } Span;
    typedef struct { Span spans[2]; } Spans;
    Span span(global int* data) { Span made = { data, 4 }; return made; }
    void swap(global int** x, global int** y) { global int* kept = *x; *x = *y; *y = kept; }

    // `STORE` writes element `i` of `a` if `which` is 0, and of `b` if it is 1.
    kernel void store(global int* a, global int* b, int which, int i) {
        a[0] = b[0] = 0;
        STORE;
    }
}

/// `a` and `b` are the halves of one slice, so an overrun of one that lands in the other is only
/// found if each pointer has bounds of its own.
fn assert_kept_apart(statements: &str) {
    let run = |which, i| {
        fenced(8, |device, both| {
            let (mut a, mut b) = both.split_at_mut(4);
            device.launch(
                1,
                store(&mut a, &mut b, which, i).define("STORE", statements),
            )
        })
    };
    assert_eq!(run(0, 3).unwrap(), [0, 0, 0, 1, 0, 0, 0, 0]);
    assert_eq!(run(1, 0).unwrap(), [0, 0, 0, 0, 1, 0, 0, 0]);
    assert_faults(run(0, 4), &["wrote a[4], but a has 4 elements"]);
    assert_faults(run(1, -1), &["wrote b[-1], but b has 4 elements"]);
    assert_faults(run(1, 4), &["wrote b[4], but b has 4 elements"]);
}

#[test]
fn adjacent_slices_in_one_variable() {
    assert_kept_apart("global int* p = which ? b : a; p[i] = 1");
}

#[test]
fn adjacent_slices_in_one_array() {
    assert_kept_apart("global int* both[2] = { a, b }; both[which][i] = 1");
}

#[test]
fn adjacent_slices_stepped_inside_an_array() {
    assert_kept_apart("global int* both[2] = { a, b }; both[which] += i; *both[which] = 1");
}

#[test]
fn adjacent_slices_in_returned_structs() {
    assert_kept_apart("(which ? span(b) : span(a)).data[i] = 1");
}

#[test]
fn adjacent_slices_in_nested_structs_that_are_copied() {
    assert_kept_apart(
        "Spans all = {{ span(a), span(b) }}, copy; copy = all; copy.spans[which].data[i] = 1",
    );
}

#[test]
fn adjacent_slices_swapped_by_a_helper() {
    assert_kept_apart("if (which) swap(&a, &b); a[i] = 1");
}

#[test]
fn adjacent_slices_behind_two_pointers() {
    assert_kept_apart("global int** p = which ? &b : &a; global int*** q = &p; (**q)[i] = 1");
}

#[test]
fn an_index_past_an_array_of_pointers() {
    let statements = "global int* both[2] = { a, b }; both[which][i] = 1";
    isolated(|| {
        let out = fenced(8, |device, both| {
            let (mut a, mut b) = both.split_at_mut(4);
            device.launch(1, store(&mut a, &mut b, 2, 0).define("STORE", statements))
        });
        assert_faults(out, &["read both[2], but both has 2 elements"]);
    });
}

#[test]
fn a_null_pointer_in_a_struct() {
    cl_kernel! {
        typedef struct { global int* required; global int* optional; } Outputs;
        kernel void put(global int* out, int tests) {
            Outputs outputs = { out };
            outputs.required[0] = 1;
            if (!tests || outputs.optional) outputs.optional[0] = 2;
        }
    }
    isolated(|| {
        let run = |tests| fenced(1, |device, out| device.launch(1, put(out, tests)));
        assert_eq!(run(1).unwrap(), [1]);
        assert_faults(run(0), &["null"]);
    });
}

#[test]
fn a_struct_of_pointers_keeps_its_size() {
    cl_kernel! {
        typedef struct { global int* first; global int* second; } Pair;
        kernel void measure(global int* out) {
            Pair pairs[3] = {{ out, out + 1 }};
            *pairs[0].first = sizeof(Pair) / sizeof(size_t);
            *pairs[0].second = sizeof(pairs) / sizeof(pairs[0]);
            out[2] = pairs[0].second - pairs[0].first;
        }
    }
    let out = fenced(3, |device, out| device.launch(1, measure(out)));
    assert_eq!(out.unwrap(), [2, 3, 1]);
}

#[test]
fn a_linked_list_in_private_memory() {
    cl_kernel! {
        typedef struct Link { int value; struct Link* next; } Link;
        kernel void walk(global int* out, int steps) {
            Link last = { 30, 0 }, middle = { 20, &last }, first = { 10, &middle };
            Link* link = &first;
            for (int i = 0; i < steps; i++) link = link->next;
            out[0] = link->value;
        }
    }
    isolated(|| {
        let run = |steps| fenced(1, |device, out| device.launch(1, walk(out, steps)));
        assert_eq!(run(2).unwrap(), [30]);
        assert_faults(run(3), &["null"]);
    });
}

#[test]
fn a_cursor_that_a_helper_advances() {
    cl_kernel! {
        uint next_byte(global const uchar** p) { return *(*p)++; }
        kernel void decode(global uint* out, global const uchar* in) {
            global const uchar* p = in + 2 * get_global_id(0);
            uint low = next_byte(&p);
            out[get_global_id(0)] = low | next_byte(&p) << 8;
        }
    }
    let run = |bytes: &[u8]| {
        fenced_by(u32::MAX, &[0; 2], |device, out| {
            device.launch(2, decode(out, &device.upload(bytes)?))
        })
    };
    assert_eq!(run(&[0x01, 0x02, 0xfe, 0xff]).unwrap(), [0x0201, 0xfffe]);
    assert_faults(run(&[1, 2, 3]), &["read in[3], but in has 3 elements"]);
}

#[test]
fn a_view_passed_by_value() {
    cl_kernel! {
        typedef struct { global const float* data; int cols; } Matrix;
        float at(Matrix m, int r, int c) { return m.data[r * m.cols + c]; }
        kernel void transpose(global float* out, global const float* in, int rows, int cols) {
            Matrix m = { in, cols };
            int r = get_global_id(0), c = get_global_id(1);
            out[c * rows + r] = at(m, r, c);
        }
    }
    let matrix = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let run = |out_len, in_len: usize| {
        fenced_by(-1.0, &vec![0.0; out_len], |device, out| {
            device.launch(
                [2, 3],
                transpose(out, &device.upload(&matrix[..in_len])?, 2, 3),
            )
        })
    };
    assert_eq!(run(6, 6).unwrap(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_faults(run(6, 5), &["read in[5], but in has 5 elements"]);
    assert_faults(run(5, 6), &["wrote out[5], but out has 5 elements"]);
}

#[test]
fn a_context_that_remembers_its_table() {
    cl_kernel! {
        typedef struct { uint state; __global const uint *table; } mixer_t;
        void absorb(mixer_t *m, uint x) { m->state ^= m->table[x & 255]; }
        __kernel void mix_all(__global const uint *table, __global uint *v) {
            mixer_t m;
            m.state = 0;
            m.table = table;
            absorb(&m, v[get_global_id(0)]);
            v[get_global_id(0)] = m.state;
        }
    }
    let table: Vec<u32> = (0..256).map(|index| index * index + 1).collect();
    let values = [3, 256 + 7, 255];
    let run = |len: usize| {
        fenced_by(u32::MAX, &values, |device, v| {
            device.launch(3, mix_all(&device.upload(&table[..len])?, v))
        })
    };
    assert_eq!(
        run(256).unwrap(),
        values.map(|value| table[value as usize % 256])
    );
    assert_faults(run(255), &["read table[255], but table has 255 elements"]);
}

#[test]
fn double_buffering_with_an_array_of_pointers() {
    cl_kernel! {
        kernel void scan(global float* out, global const float* in, local float* a, local float* b) {
            local float* buf[2] = { a, b };
            int id = get_local_id(0), cur = 0;
            buf[0][id] = in[get_global_id(0)];
            for (int step = 1; step < get_local_size(0); step *= 2, cur ^= 1) {
                barrier(CLK_LOCAL_MEM_FENCE);
                buf[cur ^ 1][id] = buf[cur][id] + (id >= step ? buf[cur][id - step] : 0.0f);
            }
            out[get_global_id(0)] = buf[cur][id];
        }
    }
    let run = |a_len, b_len| {
        fenced_by(-1.0, &[0.0; 8], |device, out| {
            let values = device.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
            device.launch(
                one_group(8),
                scan(out, &values, Local::new(a_len), Local::new(b_len)),
            )
        })
    };
    assert_eq!(
        run(8, 8).unwrap(),
        [1.0, 3.0, 6.0, 10.0, 15.0, 21.0, 28.0, 36.0]
    );
    assert_faults(run(7, 8), &["a[7], but a has 7 elements"]);
    assert_faults(run(8, 7), &["b[7], but b has 7 elements"]);
}

#[test]
fn one_helper_for_a_const_and_a_writable_buffer() {
    cl_kernel! {
        global float* row(global const float* base, int y, int pitch) {
            return (global float*)base + y * pitch;
        }
        kernel void copy(global float* out, global const float* in, int pitch) {
            int x = get_global_id(0), y = get_global_id(1);
            row(out, y, pitch)[x] = row(in, y, pitch)[x];
        }
    }
    let run = |len| {
        fenced_by(-1.0, &vec![0.0; len], |device, out| {
            let values = device.upload(&[1.0, 2.0, 3.0, 4.0, 5.0])?;
            device.launch([2, 2], copy(out, &values, 3))
        })
    };
    assert_eq!(run(5).unwrap(), [1.0, 2.0, 0.0, 4.0, 5.0]);
    assert_faults(run(4), &["wrote out[4], but out has 4 elements"]);
}

#[test]
fn a_write_that_may_reach_a_const_buffer() {
    cl_kernel! {
        kernel void either(global int* out, global const int* in) {
            global int* target = in[0] ? (global int*)in : out;
            target[0] = 7;
        }
    }
    let run = |choice| {
        fenced(1, |device, out| {
            let lent = device.upload(&[choice])?;
            device.launch(1, either(out, &lent))?;
            assert_eq!(lent.to_vec()?, [choice]);
            Ok(())
        })
    };
    assert_eq!(run(0).unwrap(), [7]);
    assert_faults(run(1), &["wrote to in, which is read-only"]);
}

#[test]
fn a_pointer_aligned_through_an_integer() {
    cl_kernel! {
        kernel void carve(global float4* out, local char* pool, int header) {
            local float4* v = (local float4*)(((size_t)(pool + header) + 15) & ~(size_t)15);
            v[get_local_id(0)] = 1.0f;
            out[get_global_id(0)] = v[get_local_id(0)];
        }
    }
    let run = |bytes| {
        fenced_by(
            Float4::splat(-1.0),
            &[Float4::splat(0.0); 4],
            |device, out| device.launch(one_group(4), carve(out, Local::new(bytes), 5)),
        )
    };
    // The driver chooses where the pool starts, so aligning skips from 0 to 15 bytes.
    assert_eq!(run(5 + 15 + 64).unwrap(), [Float4::splat(1.0); 4]);
    assert_faults(run(5 + 63), &["but pool has 68 elements"]);
}

#[test]
fn a_pointer_whose_bits_come_from_a_union() {
    cl_kernel! {
        kernel void forge(global int* out, ulong bits) {
            union { ulong bits; global int* p; } both = { bits };
            out[0] = 1;
            *both.p = 1;
        }
    }
    for bits in [0, 64, 1 << 48 | 4096, u64::MAX] {
        let out = fenced(1, |device, out| device.launch(1, forge(out, bits)));
        assert_faults(out, &["`forge` wrote"]);
    }
}

#[test]
fn a_pointer_that_leaves_a_statement_expression() {
    cl_kernel! {
        kernel void escape(global int* out) { out[*({ int at = 1; &at; })] = 7; }
    }
    let out = fenced(2, |device, out| device.launch(1, escape(out)));
    assert_eq!(out.unwrap(), [0, 7]);
}
