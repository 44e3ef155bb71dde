package simd

import "golang.org/x/sys/cpu"

func native() (sets []*kernels) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		sets = append(sets, avx512())
	}
	return append(sets, avx2())
}
