//! Pointers to string literals.

use crate::common::{device, is_child};
use crate::support::{assert_faults, fenced, fenced_by, output_of_child};
use cl_kernel::cl_kernel;

#[test]
fn a_constant_pointer_to_a_string() {
    cl_kernel! {
        constant char* constant DIGITS = "0123456789abcdef";
        kernel void hex(global char* out, global const uchar* in) {
            out[get_global_id(0)] = DIGITS[in[get_global_id(0)] & 15];
        }
    }
    let run = |len| {
        fenced_by(-1, &vec![0; len], |device, out| {
            device.launch(3, hex(out, &device.upload(&[0x07, 0x1a, 0xff])?))
        })
    };
    assert_eq!(run(3).unwrap(), b"7af".map(|digit| digit as i8));
    assert_faults(run(2), &["wrote out[2], but out has 2 elements"]);
}

#[test]
fn each_string_of_a_table_has_its_own_length() {
    cl_kernel! {
        kernel void letter(global int* out, int name, int i) {
            // Oclgrind gets the pointers wrong if they stand in an initialiser.
            constant char* names[2];
            names[0] = "no";
            names[1] = "maybe";
            out[0] = names[name][i];
        }
    }
    let run = |name, i| fenced(1, |device, out| device.launch(1, letter(out, name, i)));
    assert_eq!(run(1, 4).unwrap(), [i32::from(b'e')]);
    assert_eq!(run(0, 2).unwrap(), [0]);
    assert_faults(run(0, 4), &["[4]", "has 3 elements"]);
    assert_faults(run(2, 0), &["read names[2], but names has 2 elements"]);
}

#[test]
fn printf_of_a_choice_of_strings() {
    cl_kernel! {
        kernel void report(global const int* ok) {
            int id = get_global_id(0);
            constant char* names[] = { "zero", "one", "two" };
            printf("%d: %s %s %s\n", id, ok[id] ? "pass" : "fail", "at", names[id]);
        }
    }
    if !is_child() {
        let output = output_of_child();
        assert!(
            output.contains("0: pass at zero") && output.contains("1: fail at one"),
            "{output}"
        );
        return;
    }
    let device = device();
    let ok = device.upload(&[1, 0]).unwrap();
    device.launch(2, report(&ok)).unwrap();
    device.finish().unwrap();
    device.launch(3, report(&ok)).unwrap();
    assert_faults(device.finish(), &["read ok[2], but ok has 2 elements"]);
}
