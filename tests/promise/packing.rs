//! Every form of `#pragma pack` gives the host and the driver one layout.

use crate::support::fenced_by;

/// A test that `Item` has this many bytes after these lines, on both sides. The sizes are clang's.
macro_rules! packs {
    ($name:ident, $bytes:literal, $lines:tt) => {
        #[test]
        fn $name() {
            cl_kernel::cl_kernel! {
                #![cl(source = [$lines, "
                    typedef struct { char tag; int value; } Item;
                    kernel void fill(global Item* items) {
                        items[get_global_id(0)].value = sizeof(Item);
                    }
                "])]
            }
            let item = |tag, value| Item { tag, value };
            let items = fenced_by(item(-1, -1), &[item(7, 0); 8], |device, items| {
                device.launch(8, fill(items))
            });
            assert_eq!(size_of::<Item>(), $bytes);
            assert_eq!(items.unwrap(), [item(7, $bytes); 8]);
        }
    };
}

packs!(one, 5, "#pragma pack(1)");
packs!(two, 6, "#pragma pack(2)");
packs!(more_than_any_field_needs, 8, "#pragma pack(16)");
packs!(a_macro, 6, "#define TWO 2\n#pragma pack(TWO)");
packs!(the_operator, 5, "_Pragma(\"pack(1)\")");
packs!(empty_resets, 8, "#pragma pack(1)\n#pragma pack()");
packs!(
    zero_resets,
    8,
    "#pragma pack(1)\ntypedef struct { char kind; short length; } Header;\n#pragma pack(0)"
);
packs!(
    an_invalid_value_is_ignored,
    6,
    "#pragma pack(2)\n#pragma pack(3)"
);
packs!(
    show_changes_nothing,
    6,
    "#pragma pack(2)\n#pragma pack(show)"
);
packs!(push_sets, 5, "#pragma pack(push, 1)");
packs!(
    push_of_zero_resets,
    8,
    "#pragma pack(1)\n#pragma pack(push, 0)"
);
packs!(push_alone_keeps, 6, "#pragma pack(2)\n#pragma pack(push)");
packs!(
    push_of_a_name_keeps,
    6,
    "#pragma pack(2)\n#pragma pack(push, outer)"
);
packs!(
    pop_restores,
    6,
    "#pragma pack(2)\n#pragma pack(push, 1)\n#pragma pack(pop)"
);
packs!(
    pop_with_a_value_sets,
    6,
    "#pragma pack(push, 1)\n#pragma pack(pop, 2)"
);
packs!(
    pop_of_nothing_keeps,
    5,
    "#pragma pack(1)\n#pragma pack(pop)"
);
packs!(
    pop_of_a_name_drops_later_pushes,
    8,
    "#pragma pack(push, outer, 2)\n#pragma pack(push, 1)\n#pragma pack(pop, outer)"
);
packs!(
    pop_of_the_inner_name,
    5,
    "#pragma pack(push, outer, 1)\n#pragma pack(push, inner, 4)\n#pragma pack(pop, inner)"
);
packs!(
    pop_of_an_unknown_name_keeps,
    5,
    "#pragma pack(push, 1)\n#pragma pack(pop, missing)"
);
packs!(
    inside_an_earlier_struct,
    5,
    "struct Header { char kind;\n#pragma pack(1)\nint length; };"
);
packs!(
    inside_an_unused_function,
    6,
    "void unused(void) {\n#pragma pack(2)\n}"
);
