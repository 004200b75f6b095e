// Heat spreads along a ring that is split over the PEs. One kernel runs all steps, and trades its edges
// with its neighbours without returning to the host.
//
//     simrun -pes 4 examples/gpu-hip/stencil.hip
#include <hip/hip_runtime.h>
#include <rocshmem/rocshmem.hpp>

#include <cstdio>
#include <vector>

using namespace rocshmem;

constexpr int kCells = 256, kSteps = 100;

// What a PE receives. A neighbour may be one step ahead, so steps take turns between two slots.
struct Inbox {
    double from_left[2], from_right[2];
    uint64_t left_steps, right_steps;
};

__host__ __device__ double next_value(double left, double middle, double right) { return (left + 2 * middle + right) / 4; }

__global__ void diffuse(double *cells, Inbox *inbox) {
    __shared__ double row[kCells + 2];
    int me = rocshmem_my_pe(), pes = rocshmem_n_pes(), i = threadIdx.x;
    double value = cells[i];
    for (int step = 1; step <= kSteps; step++) {
        int slot = step % 2;
        row[i + 1] = value;
        if (i == 0) {
            rocshmem_double_put_signal(&inbox->from_right[slot], &value, 1, &inbox->right_steps, step, ROCSHMEM_SIGNAL_SET, (me + pes - 1) % pes);
        } else if (i == kCells - 1) {
            rocshmem_double_put_signal(&inbox->from_left[slot], &value, 1, &inbox->left_steps, step, ROCSHMEM_SIGNAL_SET, (me + 1) % pes);
        }
        __syncthreads();
        if (i == 0) {
            rocshmem_fence(); // or the next step's signal could overtake this step's value
            rocshmem_ulong_wait_until(&inbox->left_steps, ROCSHMEM_CMP_GE, step);
            rocshmem_ulong_wait_until(&inbox->right_steps, ROCSHMEM_CMP_GE, step);
            row[0] = inbox->from_left[slot];
            row[kCells + 1] = inbox->from_right[slot];
        }
        __syncthreads();
        value = next_value(row[i], row[i + 1], row[i + 2]);
        __syncthreads();
    }
    cells[i] = value;
}

static void check(hipError_t error) {
    if (error == hipSuccess) return;
    std::fprintf(stderr, "%s\n", hipGetErrorString(error));
    rocshmem_global_exit(1);
}

static std::vector<double> diffuse_serially(std::vector<double> ring) {
    size_t n = ring.size();
    for (int step = 0; step < kSteps; step++) {
        std::vector<double> before = ring;
        for (size_t i = 0; i < n; i++) ring[i] = next_value(before[(i + n - 1) % n], before[i], before[(i + 1) % n]);
    }
    return ring;
}

int main() {
    rocshmem_init();
    int me = rocshmem_my_pe(), pes = rocshmem_n_pes();
    std::vector<double> ring(pes * kCells), mine(kCells);
    for (size_t i = 0; i < ring.size(); i++) ring[i] = i % 37;

    double *cells;
    auto *inbox = static_cast<Inbox *>(rocshmem_malloc(sizeof(Inbox)));
    check(hipMalloc(&cells, kCells * sizeof(double)));
    check(hipMemcpy(cells, &ring[me * kCells], kCells * sizeof(double), hipMemcpyHostToDevice));
    check(hipMemset(inbox, 0, sizeof(Inbox)));
    check(hipDeviceSynchronize());
    rocshmem_barrier_all();

    diffuse<<<1, kCells>>>(cells, inbox);
    check(hipMemcpy(mine.data(), cells, kCells * sizeof(double), hipMemcpyDeviceToHost));
    if (!std::equal(mine.begin(), mine.end(), &diffuse_serially(ring)[me * kCells])) {
        std::fprintf(stderr, "PE %d differs from the serial result\n", me);
        rocshmem_global_exit(1);
    }

    check(hipFree(cells));
    rocshmem_free(inbox);
    if (me == 0) std::printf("%d PEs agree with the serial result\n", pes);
    rocshmem_finalize();
}
