package pe

type gpuState struct{}
