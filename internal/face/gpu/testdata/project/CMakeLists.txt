cmake_minimum_required(VERSION 3.21)
project(both LANGUAGES CXX CUDA HIP)

find_package(CUDAToolkit 12 REQUIRED)
find_package(NVSHMEM REQUIRED)
find_package(hip REQUIRED)
find_package(rocshmem REQUIRED)

add_executable(with_cuda host.cpp kernel.cu)
set_target_properties(with_cuda PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "70;90")
target_link_libraries(with_cuda CUDA::cudart nvshmem::nvshmem_host nvshmem::nvshmem_device)

add_executable(with_hip kernel.hip)
set_target_properties(with_hip PROPERTIES HIP_STANDARD 20 HIP_ARCHITECTURES gfx942)
target_link_libraries(with_hip hip::host roc::rocshmem)
