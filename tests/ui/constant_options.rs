#![deny(deprecated)]

type Index = u32;
const LENGTH: usize = 2;

macro_rules! call {
    ($name:ident, $($options:tt)*) => {
        cl_kernel::cl_kernel! {
            #![cl($($options)*)]
            #define CELLS 8
            kernel void $name(global int* x) { x[get_global_id(0)] = CELLS; }
        }
    };
}

call!(no_type, consts(CELLS = 4));
call!(no_value, consts(CELLS: u32 =));
call!(alias, consts(CELLS: Index = 4));
call!(named_length, consts(CELLS: [u32; LENGTH] = [1, 2]));
call!(long_table, consts(CELLS: [[u32; 1000]; 1000] = [[0; 1000]; 1000]));
call!(twice, consts(CELLS: u32 = 4), define(CELLS = 5));
call!(misspelt, consts(CELS: u32 = 4));
call!(wrong_type, consts(CELLS: u32 = LENGTH));
call!(overflow, consts(CELLS: u8 = 200 + LENGTH as u8 * 100));

fn main() {}
