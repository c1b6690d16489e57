typedef struct { float x, y; } Point;
typedef struct { Point centre; float radius; } Circle;
