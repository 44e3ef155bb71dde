package simd

import "golang.org/x/sys/cpu"

func native() (sets []*kernels) {
	avx2 := cpu.X86.HasAVX2 && cpu.X86.HasFMA
	avx512 := avx2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
	if avx512 && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BF16 {
		sets = append(sets, addAVX512BF16(addAVX512(&kernels{})))
	}
	if avx512 {
		sets = append(sets, addAVX512(&kernels{}))
	}
	if avx2 {
		sets = append(sets, addAVX2(&kernels{}))
	}
	return sets
}
