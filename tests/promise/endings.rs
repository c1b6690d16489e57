//! A work-item that has faulted ends, and so do those that wait for it, so that the error arrives.

use crate::support::{assert_faults, fenced, isolated, one_group};
use cl_kernel::{Grid, cl_kernel};

cl_kernel! {
    #define SEARCH find(keys, wanted)

    int find(global const int* keys, int wanted) {
        int i = 0;
        while (keys[i] != wanted) i++;
        return i;
    }
    bool holds(global const int* keys, int i, int wanted) { return keys[i] == wanted; }
    int find_by_helper(global const int* keys, int wanted) {
        for (int i = 0; ; i++) if (holds(keys, i, wanted)) return i;
    }
    int find_by_goto(global const int* keys, int wanted) {
        int i = 0;
    again:
        if (keys[i] == wanted) return i;
        i++;
        goto again;
    }
    // Its loop has two entries.
    int find_by_two_gotos(global const int* keys, int wanted) {
        int i = 0;
        if (wanted & 1) goto test;
        i--;
    advance:
        i++;
    test:
        if (keys[i] != wanted) goto advance;
        return i;
    }
    int find_by_pointer(global const int* keys, int wanted) {
        global const int* p = keys - 1;
        do p++; while (*p != wanted);
        return p - keys;
    }
    int find_in_nested_loops(global const int* keys, int wanted) {
        for (int row = 0; ; row++)
            for (int i = 2 * row; i < 2 * row + 2; i++)
                switch (keys[i] - wanted) { case 0: return i; }
    }
    int find_in_a_copy(global const int* keys, int wanted) {
        int copy[3] = { keys[0], keys[1], keys[2] }, i = 0;
        while (copy[i] != wanted) i++;
        return i;
    }

    kernel void search(global int* out, global const int* keys, int wanted) {
        out[0] = SEARCH;
    }
}

/// Asserts that this helper finds a key, and that its search for a missing one is a fault.
fn assert_search_ends(helper: &str) {
    let call = format!("{helper}(keys, wanted)");
    let run = |wanted| {
        fenced(1, |device, out| {
            let keys = device.upload(&[1, 2, 3])?;
            device.launch(1, search(out, &keys, wanted).define("SEARCH", &call))
        })
    };
    isolated(|| {
        assert_eq!(run(2).unwrap(), [1]);
        assert_eq!(run(3).unwrap(), [2]);
        assert_faults(run(99), &["[3], but", "has 3 elements"]);
    });
}

#[test]
fn a_search_that_runs_off_the_end() {
    cl_kernel! {
        kernel void position(global int* out, global const int* keys, int wanted) {
            int i = 0;
            while (keys[i] != wanted) i++;
            out[0] = i;
        }
    }
    isolated(|| {
        let out = fenced(1, |device, out| {
            device.launch(1, position(out, &device.upload(&[1, 2, 3])?, 99))
        });
        assert_faults(out, &["read keys[3], but keys has 3 elements"]);
    });
}

#[test]
fn a_loop_in_a_helper() {
    assert_search_ends("find");
}

#[test]
fn a_loop_around_a_helper_that_faults() {
    assert_search_ends("find_by_helper");
}

#[test]
fn a_loop_made_of_a_goto() {
    assert_search_ends("find_by_goto");
}

#[test]
fn a_loop_with_two_entries() {
    assert_search_ends("find_by_two_gotos");
}

#[test]
fn a_loop_over_a_pointer() {
    assert_search_ends("find_by_pointer");
}

#[test]
fn nested_loops() {
    assert_search_ends("find_in_nested_loops");
}

#[test]
fn a_loop_over_a_private_array() {
    assert_search_ends("find_in_a_copy");
}

#[test]
fn a_later_loop_that_has_no_access() {
    cl_kernel! {
        kernel void collatz(global int* out, global const uint* starts, int i) {
            int steps = 0;
            // From 0 it never gets to 1.
            for (uint n = starts[i]; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
            out[0] = steps;
        }
    }
    isolated(|| {
        let run = |i| {
            fenced(1, |device, out| {
                device.launch(1, collatz(out, &device.upload(&[6])?, i))
            })
        };
        assert_eq!(run(0).unwrap(), [[3, 10, 5, 16, 8, 4, 2, 1].len() as i32]);
        assert_faults(run(1), &["read starts[1], but starts has 1 element"]);
    });
}

#[test]
fn a_counted_loop_whose_step_was_not_read() {
    cl_kernel! {
        kernel void count(global int* out, global const int* steps, int i) {
            int step = steps[i];
            for (int at = 0; at < 8; at += step) atomic_inc(out);
        }
    }
    isolated(|| {
        let run = |i| {
            fenced(1, |device, out| {
                device.launch(1, count(out, &device.upload(&[2])?, i))
            })
        };
        assert_eq!(run(0).unwrap(), [4]);
        assert_faults(run(1), &["read steps[1], but steps has 1 element"]);
    });
}

#[test]
fn a_loop_that_waits_for_its_own_write() {
    cl_kernel! {
        kernel void raise_to(volatile global int* out, int i, int level) {
            while (atomic_inc(&out[i]) + 1 != level) {}
        }
    }
    isolated(|| {
        let run = |i| fenced(2, |device, out| device.launch(1, raise_to(out, i, 5)));
        assert_eq!(run(1).unwrap(), [0, 5]);
        assert_faults(run(2), &["out[2], but out has 2 elements"]);
    });
}

#[test]
fn a_loop_with_barriers_that_the_whole_group_overruns() {
    cl_kernel! {
        kernel void find_tile(global int* out, global const int* keys, int wanted) {
            local int found;
            int id = get_local_id(0);
            if (id == 0) found = -1;
            for (int start = 0; ; start += 4) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (keys[start + id] == wanted) found = start + id;
                barrier(CLK_LOCAL_MEM_FENCE);
                if (found >= 0) break;
            }
            out[id] = found;
        }
    }
    isolated(|| {
        let keys: Vec<i32> = (10..18).collect();
        let run = |wanted| {
            fenced(4, |device, out| {
                device.launch(one_group(4), find_tile(out, &device.upload(&keys)?, wanted))
            })
        };
        assert_eq!(run(16).unwrap(), [6; 4]);
        assert_faults(run(99), &["but keys has 8 elements"]);
    });
}

#[test]
fn a_group_that_waits_at_barriers_for_the_one_that_faulted() {
    cl_kernel! {
        int broadcast(local int* shared, global const int* keys, int i) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 2) *shared = keys[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            return *shared;
        }
        kernel void position(global int* out, global const int* keys, int wanted) {
            local int shared;
            int i = 0;
            while (broadcast(&shared, keys, i) != wanted) i++;
            out[get_global_id(0)] = i;
        }
    }
    isolated(|| {
        let grid = Grid::new(8).local(4);
        let run = |wanted| {
            fenced(8, |device, out| {
                device.launch(grid, position(out, &device.upload(&[1, 2, 3])?, wanted))
            })
        };
        assert_eq!(run(3).unwrap(), [2; 8]);
        assert_faults(run(99), &["read keys[3], but keys has 3 elements"]);
    });
}

#[test]
fn a_search_between_barriers_that_one_work_item_overruns() {
    cl_kernel! {
        kernel void swap_positions(global int* out, global const int* keys, int first) {
            local int positions[4];
            int id = get_local_id(0), i = 0;
            while (keys[i] != first + id) i++;
            positions[id] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[id] = positions[3 - id];
        }
    }
    isolated(|| {
        let run = |first| {
            fenced(4, |device, out| {
                device.launch(
                    one_group(4),
                    swap_positions(out, &device.upload(&[2, 1, 4, 3])?, first),
                )
            })
        };
        assert_eq!(run(1).unwrap(), [2, 3, 0, 1]);
        // The overrun is the cause, so it must not be reported as a missed barrier.
        assert_faults(run(2), &["read keys[4], but keys has 4 elements"]);
    });
}

#[test]
fn neighbours_that_spin_on_a_lock_whose_holder_faulted() {
    cl_kernel! {
        kernel void count(global int* out, volatile global int* lock,
                          global const int* keys, int wanted) {
            while (atomic_cmpxchg(lock, 0, 1) != 0) {}
            int i = 0;
            while (keys[i] != wanted) i++;
            atomic_inc(&out[i]);
            atomic_xchg(lock, 0);
        }
    }
    // Work-items of one group may run in lockstep, where no such lock works.
    let grid = Grid::new(4).local(1);
    isolated(|| {
        let run = |wanted| {
            fenced(2, |device, out| {
                let keys = device.upload(&[1, 2, 3])?;
                device.launch(grid, count(out, &mut device.zeros(1)?, &keys, wanted))
            })
        };
        assert_eq!(run(2).unwrap(), [0, 4]);
        assert_faults(run(3), &["out[2], but out has 2 elements"]);
        assert_faults(run(99), &["read keys[3], but keys has 3 elements"]);
    });
}

#[test]
fn a_sub_group_that_waits_for_the_one_that_faulted() {
    cl_kernel! {
        #![cl(std = "CL3.0")]
        #pragma OPENCL EXTENSION cl_khr_subgroups : enable
        kernel void vote(global const int* keys, int wanted, global int* out) {
            bool is_seeker = get_sub_group_local_id() == 0;
            int i = 0;
            while (!sub_group_any(is_seeker && keys[i] == wanted)) i++;
            out[get_global_id(0)] = i;
        }
    }
    isolated(|| {
        let search = |wanted| {
            fenced(8, |device, out| {
                let keys = device.upload(&[5, 6, 7])?;
                device.launch(one_group(8), vote(&keys, wanted, out))
            })
        };
        let device = crate::common::device();
        if device.supports("cl_khr_subgroups") || device.supports("__opencl_c_subgroups") {
            assert_eq!(search(7).unwrap(), [2; 8]);
            assert_faults(search(8), &["read keys[3]"]);
        } else {
            crate::common::assert_fails(search(7), &["this device has no"]);
        }
    });
}
