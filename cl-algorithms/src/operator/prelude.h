// It follows the user's source, and makes a function of the expression. The macros that come from
// Rust start with `CL_OPERATOR_`.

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
