// What the scans do with an operand. A type that fails here gives errors all over them.

typedef CL_OPERATOR_TYPE cl_operand;

kernel void cl_probe(cl_operand operand, global cl_operand* operands) { operands[0] = operand; }
