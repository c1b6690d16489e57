// An OpenCL library that passes calls on to the system's. It can fail them, and it counts objects
// and uses of mapped buffers. Its counts are exact while one thread calls it.

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

// `mock.rs` has the same struct.
struct {
    long calls;
    long failing_call;     // The count at which a call fails.
    const char* failing;   // A function that always fails, after `spared` calls of it.
    long spared;
    long code;
    const char* failed;    // The function that failed last.
    long live_objects;
    long uses_while_mapped;
    long binaries_asked;
    long late_answers;     // So many more times, an event is said to be running.
    long changed_query;    // Of the platform or the device.
    const void* answer;
    size_t answer_bytes;
    const char* prelude;   // Text that the compiler reads before each program.
    long unknown_query;    // Of the platform or the device: it is an invalid value.
    long command_time;     // Unless 0, each command takes so many nanoseconds, after a long gap.
    long kernel_group;     // Unless 0, the most work-items that any kernel says it can have.
} mock;

// No function has more arguments, and each is an integer or a pointer.
#define PARAMETERS void* a0, void* a1, void* a2, void* a3, void* a4, void* a5, void* a6, void* a7, \
                   void* a8, void* a9, void* a10
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10
#define REAL(type, name) \
    ((type (*)(PARAMETERS))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))(ARGUMENTS)

enum { MOST_OBJECTS = 4096, MOST_ARGUMENTS = 32, BINARY_SIZES = 0x1165 };
enum { EXECUTION_STATUS = 0x11D3, RUNNING = 1 };
enum { COMMAND_START = 0x1282, COMMAND_END = 0x1283, KERNEL_GROUP_SIZE = 0x11B0 };

static struct Object {
    void* handle;
    int references, mappings;
    void* arguments[MOST_ARGUMENTS];
} objects[MOST_OBJECTS], unknown;

static struct Object* find(void* handle) {
    for (int i = 0; i < MOST_OBJECTS; i++)
        if (objects[i].handle == handle) return &objects[i];
    unknown = (struct Object){ 0 };
    return &unknown;
}

static void made(void* handle) {
    if (!handle) return;
    *find(NULL) = (struct Object){ handle, 1 };
    mock.live_objects++;
}

static void released(void* handle) {
    struct Object* object = find(handle);
    if (--object->references != 0) return;
    object->handle = NULL;
    mock.live_objects--;
}

static void used(void* memory) {
    if (memory && find(memory)->mappings > 0) mock.uses_while_mapped++;
}

static void launched(void* kernel) {
    struct Object copy = *find(kernel);
    for (int i = 0; i < MOST_ARGUMENTS; i++) used(copy.arguments[i]);
}

static void set(void* kernel, unsigned index, size_t size, void** value) {
    if (index < MOST_ARGUMENTS)
        find(kernel)->arguments[index] = value && size == sizeof *value ? *value : NULL;
}

static void answered(unsigned query, size_t room, void* to, size_t* size) {
    if (query != mock.changed_query) return;
    if (size) *size = mock.answer_bytes;
    if (to) memcpy(to, mock.answer, room < mock.answer_bytes ? room : mock.answer_bytes);
}

static void delayed(unsigned query, int* status) {
    if (query != EXECUTION_STATUS || mock.late_answers <= 0) return;
    mock.late_answers--;
    *status = RUNNING;
}

// A command's end is asked for after its start.
static void timed(unsigned query, long* nanoseconds) {
    static long clock;
    if (!mock.command_time) return;
    if (query == COMMAND_START) *nanoseconds = clock += 1000000;
    if (query == COMMAND_END) *nanoseconds = clock += mock.command_time;
}

static void limited(unsigned query, size_t* items) {
    if (mock.kernel_group && query == KERNEL_GROUP_SIZE && items) *items = mock.kernel_group;
}

static int fails(const char* name) {
    int is_its_turn = ++mock.calls == mock.failing_call;
    int always = mock.failing && !strcmp(name, mock.failing) && mock.spared-- <= 0;
    if (is_its_turn || always) mock.failed = name;
    return is_its_turn || always;
}

#define CALL(name, afterwards) int name(PARAMETERS) { \
    if (fails(#name)) return mock.code; \
    int code = REAL(int, name); \
    if (code == 0) { afterwards; } \
    return code; }

#define ENQUEUE(name, event, afterwards) CALL(name, if (event) made(*(void**)event); afterwards)

#define CREATE(name, status, afterwards) void* name(PARAMETERS) { \
    if (fails(#name)) return *(int*)status = mock.code, NULL; \
    void* result = REAL(void*, name); \
    if (result) { afterwards; } \
    return result; }

// A release never fails, since nothing could be done about it.
#define OBJECT(kind) \
    CALL(clRetain##kind, find(a0)->references++) \
    int clRelease##kind(PARAMETERS) { released(a0); return REAL(int, clRelease##kind); }

#define QUERY(name) int name(PARAMETERS) { \
    if (fails(#name)) return mock.code; \
    if ((unsigned)(size_t)a1 == mock.unknown_query) return -30; \
    int is_changed = (unsigned)(size_t)a1 == mock.changed_query; \
    answered((size_t)a1, (size_t)a2, a3, a4); \
    return is_changed ? 0 : REAL(int, name); }

OBJECT(Context)
OBJECT(CommandQueue)
OBJECT(MemObject)
OBJECT(Sampler)
OBJECT(Program)
OBJECT(Kernel)
OBJECT(Event)

QUERY(clGetPlatformInfo)
QUERY(clGetDeviceInfo)

CALL(clGetPlatformIDs, )
CALL(clGetDeviceIDs, )
CALL(clGetCommandQueueInfo, )
CALL(clGetMemObjectInfo, )
CALL(clGetProgramInfo, mock.binaries_asked += (unsigned)(size_t)a1 == BINARY_SIZES)
CALL(clGetProgramBuildInfo, )
CALL(clGetKernelWorkGroupInfo, limited((size_t)a2, a4))
CALL(clGetEventInfo, delayed((size_t)a1, a3))
CALL(clGetEventProfilingInfo, timed((size_t)a1, a3))
CALL(clBuildProgram, )
CALL(clSetKernelArg, set(a0, (size_t)a1, (size_t)a2, a3))
CALL(clFlush, )
CALL(clFinish, )
CALL(clWaitForEvents, )

CREATE(clCreateContext, a5, made(result))
CREATE(clCreateCommandQueue, a3, made(result))
CREATE(clCreateBuffer, a4, made(result))
CREATE(clCreateImage, a5, made(result))
CREATE(clCreateSampler, a4, made(result))
CREATE(clCreateProgramWithBinary, a6, made(result))
CREATE(clCreateKernel, a2, made(result))
CREATE(clEnqueueMapBuffer, a9, if (a8) made(*(void**)a8); used(a1); find(a1)->mappings++)

void* clCreateProgramWithSource(PARAMETERS) {
    if (fails("clCreateProgramWithSource")) return *(int*)a4 = mock.code, NULL;
    const char* texts[] = { mock.prelude, *(const char**)a2 };
    size_t lengths[] = { 0, a3 ? *(size_t*)a3 : 0 };
    if (mock.prelude) a1 = (void*)2, a2 = texts, a3 = lengths;
    void* result = REAL(void*, clCreateProgramWithSource);
    made(result);
    return result;
}

ENQUEUE(clEnqueueUnmapMemObject, a5, find(a1)->mappings--)
ENQUEUE(clEnqueueReadBuffer, a8, used(a1))
ENQUEUE(clEnqueueWriteBuffer, a8, used(a1))
ENQUEUE(clEnqueueFillBuffer, a8, used(a1))
ENQUEUE(clEnqueueCopyBuffer, a8, used(a1); used(a2))
ENQUEUE(clEnqueueReadImage, a10, )
ENQUEUE(clEnqueueWriteImage, a10, )
ENQUEUE(clEnqueueNDRangeKernel, a8, launched(a1))
ENQUEUE(clEnqueueMarkerWithWaitList, a3, )
ENQUEUE(clEnqueueBarrierWithWaitList, a3, )
