package main

import "fmt"

// bf16 is AVX-512 with its bfloat16 extension. Each 32-bit lane of a factor and of b holds a pair of bfloat16,
// and a multiply-add sums both products. Go's assembler lacks these instructions, so they go out as bytes.
type bf16 struct{ x86 }

func newBF16(e elem, bytes int) machine { return &bf16{x86{listing{e: e, bytes: bytes}}} }

// evex writes an instruction of the F3 0F38 map on three registers. One with no second source passes 0 for it.
func (m *bf16) evex(opcode int, dst, src1, src2 vec, mnemonic string) {
	inverse := func(v vec, bit int) int { return int(^v >> bit & 1) }
	m.emit("BYTE $0x62; BYTE $0x%02x; BYTE $0x%02x; BYTE $0x%02x; BYTE $0x%02x; BYTE $0x%02x // %s",
		inverse(dst, 3)<<7|inverse(src2, 4)<<6|inverse(src2, 3)<<5|inverse(dst, 4)<<4|0b10,
		int(^src1&15)<<3|0b110,
		m.bytes/32<<5|inverse(src1, 4)<<3,
		opcode, 0xc0|int(dst&7)<<3|int(src2&7), mnemonic)
}

func (m *bf16) fmaFactor(acc, b []vec, f factor, k int) {
	factor, kind := m.broadcast(f, k), map[int]string{32: "ymm", 64: "zmm"}[m.bytes]
	for i := range b {
		m.evex(0x52, acc[i], b[i], factor, fmt.Sprintf("vdpbf16ps %%%[1]s%[2]d, %%%[1]s%[3]d, %%%[1]s%[4]d", kind, factor, b[i], acc[i]))
	}
}

// round rounds each lane to bfloat16, which leaves them in the register's lower half.
func (m *bf16) round(v vec) {
	m.evex(0x72, v, 0, v, fmt.Sprintf("vcvtneps2bf16 %%zmm%d, %%ymm%[1]d", v))
}

var bf16Sweeps = []sweep{
	{name: "narrow", elems: singles, slices: "x, pairs", half: "pairs", body: func(l *lane) {
		m, x := l.machine.(*bf16), l.get("x")
		m.round(x)
		if l.one {
			m.emit("VPEXTRW $0, X%d, %s", x, m.at(l.at("pairs")))
		} else {
			m.emit("VMOVUPS Y%d, %s", x, m.at(l.at("pairs")))
		}
	}},
	{name: "interleave", elems: singles, slices: "pairs, x, y", body: func(l *lane) {
		m, x, y := l.machine.(*bf16), l.get("x"), l.get("y")
		for _, v := range []vec{x, y} {
			m.round(v)
			m.emit("VPMOVZXWD Y%d, Z%[1]d", v)
		}
		m.emit("VPSLLD $16, Z%d, Z%[1]d", y)
		m.emit("VPORD Z%d, Z%[2]d, Z%[2]d", y, x)
		l.set("pairs", x)
	}},
}
