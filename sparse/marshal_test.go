package sparse

import (
	"bytes"
	"encoding"
	"slices"
	"testing"
)

func encoded(tb testing.TB, m encoding.BinaryMarshaler) []byte {
	tb.Helper()
	data, err := m.MarshalBinary()
	must(tb, err)
	return data
}

func TestDecodedLearnerGoesOnAsBefore(t *testing.T) {
	o := small()
	patches := mixtures(1, randomDictionary(t, 1, 30, o.Dim, 0), 320)
	l, cut := learned(t, o, patches), 5*o.Batch*o.Dim
	var resumed Learner
	must(t, resumed.UnmarshalBinary(encoded(t, learned(t, o, patches[:cut]))))
	must(t, resumed.Learn(patches[cut:]))
	if !bytes.Equal(encoded(t, &resumed), encoded(t, l)) {
		t.Error("the learner that was saved and resumed differs")
	}
	d, err := UnmarshalDictionary(encoded(t, l.Snapshot()))
	must(t, err)
	if !slices.Equal(codesOf(d.NewCoder(), patches), codesOf(l.Snapshot().NewCoder(), patches)) {
		t.Error("the decoded dictionary gives other codes")
	}
}

func tiny(tb testing.TB) *Learner {
	o := Defaults(2)
	o.Atoms = 2
	return learned(tb, o, []float32{1, 0, 0.5, 1})
}

func TestDamagedEncodingsAreRefused(t *testing.T) {
	l := tiny(t)
	data := encoded(t, l)
	for i := range data {
		if l.UnmarshalBinary(data[:i]) == nil {
			t.Errorf("took the first %d of %d bytes", i, len(data))
		}
	}
	withNaN := func(data []byte) []byte { return slices.Concat(data[:len(data)-8], bytes.Repeat([]byte{0xff}, 8)) }
	if l.UnmarshalBinary(withNaN(data)) == nil || !bytes.Equal(encoded(t, l), data) {
		t.Error("took a learner with a NaN")
	}
	if _, err := UnmarshalDictionary(withNaN(encoded(t, l.Snapshot()))); err == nil {
		t.Error("took a dictionary with a NaN")
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(encoded(f, tiny(f)))
	f.Add(encoded(f, tiny(f).Snapshot()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if d, err := UnmarshalDictionary(data); err == nil {
			if !bytes.Equal(encoded(t, d), data) {
				t.Error("the dictionary encodes differently")
			}
			meanError(d, slices.Repeat([]float32{1}, d.Dim()))
		}
		var l Learner
		if l.UnmarshalBinary(data) == nil {
			must(t, l.Learn(slices.Repeat([]float32{1}, 3*l.options.Dim)))
			_, err := UnmarshalDictionary(encoded(t, l.Snapshot()))
			must(t, err)
		}
	})
}
