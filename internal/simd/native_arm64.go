package simd

// Every arm64 processor has NEON.
func native() []*kernels { return []*kernels{addNEON(&kernels{})} }
