//! A barrier is a fault where work-items really reach different barriers, and only there.

use crate::support::{assert_faults, fenced, isolated, one_group};
use cl_kernel::{Grid, Local, cl_kernel};

const UNEVEN: &[&str] = &["has a barrier that only some work-items of a group reach"];

cl_kernel! {
    #define BODY out[id] = mirror(tile, id)

    // Returns the value of the work-item at the other end of the group.
    int mirror(local int* tile, int value) {
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        return tile[3 - get_local_id(0)];
    }
    int mirror_unless(local int* tile, int value, int skips) {
        if (skips) return -1;
        return mirror(tile, value);
    }

    kernel void steered(global int* out, global const int* choices) {
        local int tile[4];
        int id = get_local_id(0), choice = choices[id];
        BODY;
    }
}

/// Runs `body` in a group of four. Each work-item has its own `choice`, so that no analysis can
/// tell whether they agree.
fn steer(body: &str, choices: [i32; 4]) -> cl_kernel::Result<Vec<i32>> {
    // A define cannot span lines.
    let line = body.replace('\n', " ");
    fenced(4, |device, out| {
        let choices = device.upload(&choices)?;
        device.launch(one_group(4), steered(out, &choices).define("BODY", &line))
    })
}

#[test]
fn a_varying_branch_that_all_or_none_take() {
    let body = "if (choice > 0) barrier(CLK_LOCAL_MEM_FENCE); out[id] = choice";
    isolated(|| {
        assert_eq!(steer(body, [0, -1, -2, -3]).unwrap(), [0, -1, -2, -3]);
        assert_eq!(steer(body, [1, 2, 3, 4]).unwrap(), [1, 2, 3, 4]);
        assert_faults(steer(body, [1, 1, 0, 1]), UNEVEN);
    });
}

#[test]
fn an_uneven_branch_around_a_barrier_that_nobody_reaches() {
    let body = "if (id < 2) { out[id] = 1; if (choice) barrier(CLK_LOCAL_MEM_FENCE); }
                out[id] += mirror(tile, 10 * id)";
    isolated(|| {
        assert_eq!(steer(body, [0, 0, 1, 1]).unwrap(), [31, 21, 10, 0]);
        assert_faults(steer(body, [1, 1, 1, 1]), UNEVEN);
    });
}

/// As written, it crashes PoCL 3.1.
#[test]
fn an_uneven_loop_around_a_barrier_that_nobody_reaches() {
    let body =
        "for (int i = 0; i < id; i++) { if (choice) barrier(CLK_LOCAL_MEM_FENCE); out[id]++; }";
    isolated(|| {
        assert_eq!(steer(body, [1, 0, 0, 0]).unwrap(), [0, 1, 2, 3]);
        assert_faults(steer(body, [0, 0, 0, 1]), UNEVEN);
    });
}

#[test]
fn different_barriers_in_if_and_else() {
    let body = "if (choice) { barrier(CLK_LOCAL_MEM_FENCE); out[id] = 1; }
                else { barrier(CLK_LOCAL_MEM_FENCE); out[id] = 2; }";
    isolated(|| {
        assert_eq!(steer(body, [1, 2, 3, 4]).unwrap(), [1; 4]);
        assert_eq!(steer(body, [0; 4]).unwrap(), [2; 4]);
        assert_faults(steer(body, [1, 1, 0, 0]), UNEVEN);
    });
}

#[test]
fn one_helper_called_from_if_and_from_else() {
    let body = "if (choice) out[id] = mirror(tile, id); else out[id] = -mirror(tile, id)";
    isolated(|| {
        assert_eq!(steer(body, [1; 4]).unwrap(), [3, 2, 1, 0]);
        assert_eq!(steer(body, [0; 4]).unwrap(), [-3, -2, -1, 0]);
        assert_faults(steer(body, [0, 1, 0, 1]), UNEVEN);
    });
}

#[test]
fn a_helper_that_returns_before_its_barriers() {
    let body = "out[id] = mirror_unless(tile, id, choice)";
    isolated(|| {
        assert_eq!(steer(body, [0; 4]).unwrap(), [3, 2, 1, 0]);
        assert_eq!(steer(body, [1; 4]).unwrap(), [-1; 4]);
        assert_faults(steer(body, [0, 0, 0, 1]), UNEVEN);
    });
}

#[test]
fn barriers_behind_short_circuits() {
    isolated(|| {
        for body in [
            "out[id] = choice && mirror(tile, id / 2)",
            "out[id] = choice ? mirror(tile, id / 2) : 0",
        ] {
            assert_eq!(steer(body, [1; 4]).unwrap(), [1, 1, 0, 0]);
            assert_eq!(steer(body, [0; 4]).unwrap(), [0; 4]);
            assert_faults(steer(body, [0, 1, 1, 1]), UNEVEN);
        }
    });
}

/// As written, PoCL 3.1 sends every work-item through the first one's case.
#[test]
fn different_cases_that_fall_through_to_one_barrier() {
    let body = "int value = id;
                switch (choice) { case 0: value += 10;
                                  case 1: out[id] = mirror(tile, value); }";
    isolated(|| {
        assert_eq!(steer(body, [0, 1, 0, 1]).unwrap(), [3, 12, 1, 10]);
        assert_eq!(steer(body, [2, 3, 4, 5]).unwrap(), [0; 4]);
        assert_faults(steer(body, [0, 1, 2, 1]), UNEVEN);
    });
}

#[test]
fn a_loop_whose_rounds_come_from_data() {
    let body = "int value = id; for (int i = 0; i < choice; i++) value = mirror(tile, value) + 10;
                out[id] = value";
    isolated(|| {
        assert_eq!(steer(body, [3; 4]).unwrap(), [33, 32, 31, 30]);
        assert_faults(steer(body, [3, 3, 2, 3]), UNEVEN);
    });
}

/// As written, PoCL 3.1 returns from every work-item or from none.
#[test]
fn a_return_after_the_last_barrier() {
    let body = "for (int i = 0; i < 2; i++) {
                    out[id] += mirror(tile, id);
                    if (i == choice) return;
                }
                out[id] += 100";
    isolated(|| {
        assert_eq!(steer(body, [1, 9, 1, 9]).unwrap(), [6, 104, 2, 100]);
        assert_faults(steer(body, [0, 9, 9, 9]), UNEVEN);
    });
}

#[test]
fn a_continue_after_the_last_barrier() {
    cl_kernel! {
        kernel void tiled_sum(global int* out, int n) {
            local int tile[8];
            int id = get_local_id(0), sum = 0;
            for (int t = 0; t < 2; t++) {
                barrier(CLK_LOCAL_MEM_FENCE);
                tile[id] = id + t;
                barrier(CLK_LOCAL_MEM_FENCE);
                if (id >= n) continue;
                sum += tile[7 - id];
            }
            out[id] = sum;
        }
    }
    let out = fenced(8, |device, out| {
        device.launch(one_group(8), tiled_sum(out, 5))
    });
    assert_eq!(out.unwrap(), [15, 13, 11, 9, 7, 0, 0, 0]);
}

#[test]
fn groups_may_differ_from_each_other() {
    cl_kernel! {
        kernel void flip_some(global int* out, global const int* flips) {
            local int tile[4];
            int id = get_local_id(0), value = get_global_id(0);
            if (flips[get_global_id(0) / 4]) {
                tile[id] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                value = tile[3 - id];
            }
            out[get_global_id(0)] = value;
        }
    }
    let out = fenced(8, |device, out| {
        device.launch(
            Grid::new(8).local(4),
            flip_some(out, &device.upload(&[0, 1])?),
        )
    });
    assert_eq!(out.unwrap(), [0, 1, 2, 3, 7, 6, 5, 4]);
}

#[test]
fn a_goto_over_barriers() {
    let body = "if (choice) goto done; out[id] = mirror(tile, id); done: out[id] += 10";
    isolated(|| {
        assert_eq!(steer(body, [0; 4]).unwrap(), [13, 12, 11, 10]);
        assert_eq!(steer(body, [1; 4]).unwrap(), [10; 4]);
        assert_faults(steer(body, [1, 0, 0, 0]), UNEVEN);
    });
}

#[test]
fn a_goto_back_over_barriers() {
    let body = "again: out[id] += mirror(tile, id); if (--choice > 0) goto again";
    isolated(|| {
        assert_eq!(steer(body, [3; 4]).unwrap(), [9, 6, 3, 0]);
        assert_faults(steer(body, [3, 3, 3, 4]), UNEVEN);
    });
}

#[test]
fn a_goto_that_crosses_no_barrier() {
    cl_kernel! {
        kernel void find(global int* out, global const int* in, local int* tile) {
            int id = get_local_id(0), hit = -1;
            tile[id] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    if (tile[i * 4 + j] == id) { hit = i * 4 + j; goto done; }
        done:
            out[get_global_id(0)] = hit;
        }
    }
    let values: Vec<i32> = (0..16).map(|index| index * 6 % 16).collect();
    let run = |items| {
        fenced(items, |device, out| {
            device.launch(
                one_group(items),
                find(out, &device.upload(&values)?, Local::new(items)),
            )
        })
    };
    let position = |id| values.iter().position(|&value| value == id);
    let expected: Vec<i32> = (0..16)
        .map(|id| position(id).map_or(-1, |at| at as i32))
        .collect();
    assert_eq!(run(16).unwrap(), expected);
    assert_faults(run(8), &["read tile[8], but tile has 8 elements"]);
}

#[test]
fn a_barrier_inside_a_statement_expression() {
    let body = "if (choice)
                    out[id] = 1 + ({ tile[id] = id; barrier(CLK_LOCAL_MEM_FENCE); tile[3 - id]; })";
    isolated(|| {
        assert_eq!(steer(body, [1; 4]).unwrap(), [4, 3, 2, 1]);
        assert_faults(steer(body, [1, 0, 1, 1]), UNEVEN);
    });
}

#[test]
fn a_statement_expression_beside_a_barrier() {
    cl_kernel! {
        #define MAX(a, b) ({ int x_ = (a), y_ = (b); x_ > y_ ? x_ : y_; })
        kernel void pair_max(global int* out, global const int* in, local int* tile) {
            int id = get_local_id(0);
            tile[id] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = MAX(tile[id], tile[id ^ 1]);
        }
    }
    let run = |items| {
        fenced(items, |device, out| {
            let values = device.upload(&[3, 8, -1, -5])?;
            device.launch(one_group(items), pair_max(out, &values, Local::new(items)))
        })
    };
    assert_eq!(run(4).unwrap(), [8, 8, -1, -1]);
    assert_faults(run(3), &["read tile[3], but tile has 3 elements"]);
}

#[test]
fn a_return_that_only_the_second_round_takes() {
    cl_kernel! {
        kernel void late(global int* out, int rounds) {
            int i = get_local_id(0), own = 0;
            for (int round = 0; round < rounds; round++) {
                if (own) return;
                barrier(CLK_LOCAL_MEM_FENCE);
                own = i & 1;
            }
            out[i] = 1;
        }
    }
    let run = |rounds| {
        fenced(8, |device, out| {
            device.launch(one_group(8), late(out, rounds))
        })
    };
    assert_eq!(run(1).unwrap(), [1; 8]);
    assert_faults(run(2), &["barrier"]);
}

/// As written, PoCL sends the whole group down its first work-item's side of `i < m`.
#[test]
fn a_branch_after_a_barrier_that_another_branch_skips() {
    cl_kernel! {
        #define BODY
        #define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
        int is_inside(int i, int n, int m) {
            if (n > 2) {
                BARRIER;
                if (i >= m) return 0;
            }
            return 1;
        }
        kernel void skip(global int* out, int n, int m) {
            int i = get_local_id(0);
            if (n == 0) out[0] = 0;
            BODY;
        }
    }
    for body in [
        "if (n > 2) { BARRIER; if (i >= m) return; } out[i] = 1",
        "if (n <= 2) { out[i] = 2; return; } BARRIER; if (i >= m) return; out[i] = 1",
        "if (n > 2) { BARRIER; if (i >= m) goto end; } out[i] = 1; end:",
        "switch (n) { case 3: BARRIER; if (i >= m) break; case 4: out[i] = 1; }",
        "for (int r = 1; r < n; r++) { if (r == 1) continue; BARRIER; if (i < m) out[i]++; }",
        "if (is_inside(i, n, m)) out[i] = 1",
    ] {
        let out = fenced(4, |device, out| {
            device.launch(one_group(8), skip(out, 3, 4).define("BODY", body))
        });
        assert_eq!(out.unwrap(), [1; 4], "{body}");
    }
}
