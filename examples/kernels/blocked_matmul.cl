// The shape, which the host chooses. A work-item keeps ROWS x VECTORS vectors of `c` in registers.
#define GROUP_X 16
#define GROUP_Y 16
#define ROWS 8
#define VECTORS 2
#define WIDTH 4
// The columns of `a` and rows of `b` that a group stages in local memory at once. With 0 it reads
// them where they are, which suits a CPU.
#define DEPTH 16

#define JOIN(a, b) a##b
#define FLOATS(width) JOIN(float, width)
typedef FLOATS(WIDTH) Vector;

#define TILE_ROWS (GROUP_Y * ROWS)
#define TILE_VECTORS (GROUP_X * VECTORS)
#define ITEMS (GROUP_X * GROUP_Y)
#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)

/// `c = a * b` for row-major square matrices whose side `n` is a multiple of the tile's sides.
kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
void blocked_matmul(global const float* a, global const float* b, global float* c, uint n) {
    uint x = get_local_id(0);
    uint y = get_local_id(1);
    uint first_row = get_group_id(1) * TILE_ROWS;
    uint first_vector = get_group_id(0) * TILE_VECTORS;
    uint row_vectors = n / WIDTH;
    global const Vector* b_vectors = (global const Vector*)b;

    Vector sum[ROWS][VECTORS];
    EACH(r, ROWS) EACH(v, VECTORS) sum[r][v] = 0.0f;

#if DEPTH == 0
    for (uint k = 0; k < n; k++) {
        global const Vector* b_row = b_vectors + (size_t)k * row_vectors + first_vector;
        EACH(r, ROWS) {
            float factor = a[(size_t)(first_row + r * GROUP_Y + y) * n + k];
            EACH(v, VECTORS) sum[r][v] += factor * b_row[v * GROUP_X + x];
        }
    }
#elif TILE_ROWS * DEPTH / 4 % ITEMS || DEPTH * TILE_VECTORS % ITEMS
#error the work-items cannot share the tiles evenly
#else
    local float4 a_tile[TILE_ROWS][DEPTH / 4];
    local Vector b_tile[DEPTH][TILE_VECTORS];
    global const float4* a_quads = (global const float4*)a;
    uint item = y * GROUP_X + x;

    for (uint step = 0; step < n / DEPTH; step++) {
        EACH(turn, TILE_ROWS * DEPTH / 4 / ITEMS) {
            uint i = turn * ITEMS + item;
            uint row = i / (DEPTH / 4), quad = i % (DEPTH / 4);
            a_tile[row][quad] = a_quads[(first_row + row) * (n / 4) + step * (DEPTH / 4) + quad];
        }
        EACH(turn, DEPTH * TILE_VECTORS / ITEMS) {
            uint i = turn * ITEMS + item;
            uint k = i / TILE_VECTORS, v = i % TILE_VECTORS;
            b_tile[k][v] = b_vectors[(step * DEPTH + k) * row_vectors + first_vector + v];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        EACH(quad, DEPTH / 4) EACH(r, ROWS) {
            float4 factors = a_tile[r * GROUP_Y + y][quad];
            EACH(v, VECTORS) {
                sum[r][v] += factors.x * b_tile[4 * quad][v * GROUP_X + x];
                sum[r][v] += factors.y * b_tile[4 * quad + 1][v * GROUP_X + x];
                sum[r][v] += factors.z * b_tile[4 * quad + 2][v * GROUP_X + x];
                sum[r][v] += factors.w * b_tile[4 * quad + 3][v * GROUP_X + x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif

    global Vector* c_tile = (global Vector*)c + (size_t)first_row * row_vectors + first_vector;
    EACH(r, ROWS) EACH(v, VECTORS)
        c_tile[(r * GROUP_Y + y) * row_vectors + v * GROUP_X + x] = sum[r][v];
}
