// What `tiles.h` and `runs.h` need.

#define T cl_operand
#define Total cl_operand
#define LOAD(p) (*(p))
#define STORE(p, value) (*(p) = (value))
#define COMBINE cl_combine

#define CL_OPERATOR_GROUP 8
#define CL_OPERATOR_ITEMS 1
#define GROUP CL_OPERATOR_GROUP
#define ITEMS CL_OPERATOR_ITEMS

// The user's source may have functions of these names.
#define min cl_min
#define load_tile cl_load_tile
#define scan_rows cl_scan_rows
#define combine_tiles cl_combine_tiles
#define scan_tiles cl_scan_tiles
#define combine_block cl_combine_block
#define combine_runs cl_combine_runs
#define scan_runs cl_scan_runs
