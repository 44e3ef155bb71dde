package fastpath

import (
	"bytes"
	"encoding"
	"testing"
)

func encoded(tb testing.TB, m encoding.BinaryMarshaler) []byte {
	tb.Helper()
	data, err := m.MarshalBinary()
	must(tb, err)
	return data
}

func TestDecodedMemoryGoesOnLearning(t *testing.T) {
	examples := testExamples(1, 40, 3)
	var m Memory
	must(t, m.UnmarshalBinary(encoded(t, taught(t, testKernels(37), 1, examples[:20]))))
	for _, e := range examples[20:] {
		must(t, m.Learn(e))
	}
	assertRidgeRegression(t, &m, examples, 1)
}

func TestDecodedStatisticsSolve(t *testing.T) {
	examples := testExamples(2, 40, 3)
	sent, err := Collect(t.Context(), testKernels(37), examples)
	must(t, err)
	var received Stats
	must(t, received.UnmarshalBinary(encoded(t, sent)))
	m, err := received.Solve(t.Context(), 1)
	must(t, err)
	assertRidgeRegression(t, m, examples, 1)
}

func TestDamagedEncodingsAreRefused(t *testing.T) {
	m := taught(t, testKernels(3), 1, testExamples(3, 4, 2))
	data := encoded(t, m)
	damaged := [][]byte{append(bytes.Clone(data), 0), append([]byte(statsMagic), data[4:]...)}
	for i := range data {
		damaged = append(damaged, data[:i])
	}
	for _, at := range []int{4, len(data) - 8} { // a vast shape, and a NaN
		d := bytes.Clone(data)
		copy(d[at:], bytes.Repeat([]byte{0xff}, 8))
		damaged = append(damaged, d)
	}
	for _, d := range damaged {
		if m.UnmarshalBinary(d) == nil {
			t.Errorf("took %x", d)
		}
	}
	if !bytes.Equal(encoded(t, m), data) {
		t.Error("a refused encoding changed the memory")
	}
}

func FuzzUnmarshal(f *testing.F) {
	examples := testExamples(4, 4, 2)
	stats, err := Collect(f.Context(), testKernels(3), examples)
	must(f, err)
	f.Add(encoded(f, stats))
	f.Add(encoded(f, taught(f, testKernels(3), 1, examples)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var s Stats
		if s.UnmarshalBinary(data) == nil {
			if !bytes.Equal(encoded(t, &s), data) {
				t.Error("the statistics encode differently")
			}
			_, _ = s.Solve(t.Context(), 1)
		}
		var m Memory
		if m.UnmarshalBinary(data) == nil {
			if len(encoded(t, &m)) != len(data) {
				t.Error("the memory encodes to another length")
			}
			_ = m.Learn(examples[0])
		}
	})
}
