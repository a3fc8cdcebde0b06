// The one product of cuBLAS that the library calls, as cuBLAS documents it. It copies its operands to the host and
// back. It is built into a folder of its own, so that other tests on the stand-in run our kernels.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model.h"

#include "include/product/contraction.cuh"

extern "C" int cuMemcpyDtoHAsync_v2(void* target, const void* source, size_t bytes, void* stream);
extern "C" int cuMemcpyHtoDAsync_v2(void* target, const void* source, size_t bytes, void* stream);
extern "C" int cuStreamSynchronize(void* stream);

namespace {

enum Status { SUCCESS = 0, INVALID_VALUE = 7, EXECUTION_FAILED = 13 };
enum { R_32F = 0, R_64F = 1, R_16F = 2, R_16BF = 14 };
enum { COMPUTE_32F = 68, COMPUTE_64F = 70 };

struct Handle {
    void* stream;
};

// Column-major matrices, each of which has `rows` and `columns` once it is transposed, if it is.
struct Matrices {
    const void* data;
    bool transposed;
    int64_t rows, columns, leading, stride;

    int64_t position(int64_t matrix, int64_t row, int64_t column) const {
        return matrix * stride + (transposed ? column + row * leading : row + column * leading);
    }

    bool is_valid() const {
        return rows > 0 && columns > 0 && leading >= (transposed ? columns : rows);
    }
};

uint64_t products;

template <typename Format>
Status multiply(void* stream, const Matrices (&operands)[3], int count, const void* alpha, const void* beta) {
    using Sum = typename Format::Sum;
    constexpr size_t SIZE = sizeof(typename Format::Stored);
    std::vector<typename Format::Stored> host[3];
    for (int k = 0; k < 3; ++k) {
        host[k].resize(operands[k].position(count - 1, operands[k].rows - 1, operands[k].columns - 1) + 1);
        if (cuMemcpyDtoHAsync_v2(host[k].data(), operands[k].data, host[k].size() * SIZE, stream) != 0 ||
            cuStreamSynchronize(stream) != 0) {
            return EXECUTION_FAILED;
        }
    }
    const auto& [a, b, c] = operands;
    Sum scale = *static_cast<const Sum*>(alpha);
    Sum kept = *static_cast<const Sum*>(beta);
    for (int64_t turn = 0; turn < count * c.rows * c.columns; ++turn) {
        int64_t row = turn % c.rows;
        int64_t column = turn / c.rows % c.columns;
        int64_t matrix = turn / c.rows / c.columns;
        Sum sum = 0;
        for (int64_t step = 0; step < a.columns; ++step) {
            sum += Format::widen(host[0][a.position(matrix, row, step)]) *
                   Format::widen(host[1][b.position(matrix, step, column)]);
        }
        auto& result = host[2][c.position(matrix, row, column)];
        result = Format::narrow(scale * sum + (kept == 0 ? 0 : kept * Format::widen(result)));
    }
    ++products;
    int status = cuMemcpyHtoDAsync_v2(const_cast<void*>(c.data), host[2].data(), host[2].size() * SIZE, stream);
    return status == 0 ? SUCCESS : EXECUTION_FAILED;
}

} // namespace

#define EXPORT extern "C" __attribute__((visibility("default")))

// Not one of cuBLAS's: it lets a test see that the library did not use its own kernels.
EXPORT uint64_t standin_products() {
    return products;
}

EXPORT Status cublasCreate_v2(Handle** handle) {
    *handle = new Handle{};
    return SUCCESS;
}

EXPORT Status cublasSetStream_v2(Handle* handle, void* stream) {
    handle->stream = stream;
    return SUCCESS;
}

EXPORT Status cublasSetMathMode(Handle*, int) {
    return SUCCESS;
}

EXPORT Status cublasGemmStridedBatchedEx(Handle* handle, int transpose_a, int transpose_b, int m, int n, int k,
                                         const void* alpha, const void* a, int a_type, int lda, int64_t a_stride,
                                         const void* b, int b_type, int ldb, int64_t b_stride, const void* beta,
                                         void* c, int c_type, int ldc, int64_t c_stride, int count, int compute, int) {
    Matrices operands[3] = {{a, transpose_a != 0, m, k, lda, a_stride},
                            {b, transpose_b != 0, k, n, ldb, b_stride},
                            {c, false, m, n, ldc, c_stride}};
    bool valid = std::all_of(operands, operands + 3, [](const Matrices& operand) { return operand.is_valid(); });
    if (!valid || a_type != c_type || b_type != c_type || compute != (c_type == R_64F ? COMPUTE_64F : COMPUTE_32F)) {
        return INVALID_VALUE;
    }
    switch (c_type) {
    case R_32F:
        return multiply<Native<float>>(handle->stream, operands, count, alpha, beta);
    case R_64F:
        return multiply<Native<double>>(handle->stream, operands, count, alpha, beta);
    case R_16F:
        return multiply<Half>(handle->stream, operands, count, alpha, beta);
    case R_16BF:
        return multiply<Bfloat>(handle->stream, operands, count, alpha, beta);
    default:
        return INVALID_VALUE;
    }
}
