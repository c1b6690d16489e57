// It follows the user's source, and gives the scans what they need. The macros that come from Rust
// start with `CL_OPERATOR_`, and the others are free again from here on.

typedef CL_OPERATOR_TYPE cl_operand;

#ifdef CL_OPERATOR_HALF
// The operands are the bits of a `half`, which needs no extension.
cl_operand cl_combine(cl_operand left, cl_operand right) {
    float a = vload_half(0, (const half*)&left);
    float b = vload_half(0, (const half*)&right);
    vstore_half((float)(CL_OPERATOR_EXPRESSION), 0, (half*)&left);
    return left;
}
#else
cl_operand cl_combine(cl_operand a, cl_operand b) { return (CL_OPERATOR_EXPRESSION); }
#endif

#undef T
#undef Total
#undef LOAD
#undef STORE
#undef COMBINE
#undef GROUP
#undef ITEMS
#undef TILE

#define T cl_operand
#define Total cl_operand
#define LOAD(p) (*(p))
#define STORE(p, value) (*(p) = (value))
#define COMBINE cl_combine

#define CL_OPERATOR_GROUP 8
#define CL_OPERATOR_ITEMS 1
#define GROUP CL_OPERATOR_GROUP
#define ITEMS CL_OPERATOR_ITEMS
