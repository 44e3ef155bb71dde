package sparse

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"engram/internal/simd"
)

// Both encodings are little-endian, and start with four bytes of magic of which the last is the version.
//
//	Dictionary:  magic, dim uint32, λ float32, the atoms as float32
//	Learner:     magic, the Options as a line of JSON, a learnerHeader, then the arrays that Learner.arrays lists
const (
	dictionaryMagic = "SPD1"
	learnerMagic    = "SPL1"
)

var le = binary.LittleEndian

// MarshalBinary encodes the dictionary.
func (d *Dictionary) MarshalBinary() ([]byte, error) {
	data := le.AppendUint32([]byte(dictionaryMagic), uint32(d.Dim()))
	return binary.Append(le.AppendUint32(data, math.Float32bits(d.lambda)), le, d.atoms.Data)
}

// UnmarshalDictionary returns the dictionary that MarshalBinary encoded.
func UnmarshalDictionary(data []byte) (*Dictionary, error) {
	if !bytes.HasPrefix(data, []byte(dictionaryMagic)) || len(data) < 12 || len(data)%4 != 0 || len(data) > 12+4*MaxAtoms*MaxDim {
		return nil, fmt.Errorf("sparse: %d bytes that start with %q are not a dictionary", len(data), data[:min(4, len(data))])
	}
	atoms := make([]float32, len(data)/4-3)
	if _, err := binary.Decode(data[12:], le, atoms); err != nil {
		return nil, err
	}
	return NewDictionary(atoms, int(le.Uint32(data[4:])), math.Float32frombits(le.Uint32(data[8:])))
}

type learnerHeader struct {
	Atoms, Acted          int32
	Seen, Waiting         int64
	Energy, Weight, Input float64
}

func (l *Learner) arrays() []any {
	return []any{l.automaton.upper, l.lastUsed, l.b.Data, l.c.Data, l.a.Data}
}

// MarshalBinary encodes the learner, options included. A decoded learner goes on exactly as this one would.
func (l *Learner) MarshalBinary() ([]byte, error) {
	options, err := json.Marshal(l.options)
	if err != nil {
		return nil, err
	}
	data := slices.Concat([]byte(learnerMagic), options, []byte("\n"))
	header := learnerHeader{int32(l.Atoms()), int32(l.automaton.acted), l.seen, l.waiting, l.energy, l.weight, l.automaton.input}
	for _, part := range append([]any{header}, l.arrays()...) {
		if data, err = binary.Append(data, le, part); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// UnmarshalBinary replaces the learner with one that MarshalBinary encoded.
func (l *Learner) UnmarshalBinary(data []byte) error {
	decoded, err := decodeLearner(data)
	if err != nil {
		return fmt.Errorf("sparse: cannot read the learner, so start a new one: %w", err)
	}
	*l = *decoded
	return nil
}

func decodeLearner(data []byte) (*Learner, error) {
	const maxOptions = 4096 // bytes; the longest valid options take under half of that
	options, _, found := bytes.Cut(data[:min(len(data), maxOptions)], []byte("\n"))
	if !found || !bytes.HasPrefix(options, []byte(learnerMagic)) {
		return nil, fmt.Errorf("it starts with %q, not %q and a line of options", data[:min(4, len(data))], learnerMagic)
	}
	var o Options
	if err := json.Unmarshal(options[len(learnerMagic):], &o); err != nil {
		return nil, err
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	var h learnerHeader
	r := bytes.NewReader(data[len(options)+1:])
	if err := binary.Read(r, le, &h); err != nil {
		return nil, err
	}
	atoms := int(h.Atoms)
	if atoms < o.Atoms || atoms > o.MaxAtoms || h.Acted < idle || int(h.Acted) >= len(o.Actions) {
		return nil, fmt.Errorf("its options rule out %d atoms in state %d", atoms, h.Acted)
	}
	if want := 8 * (len(o.Actions) + atoms*(1+2*o.Dim+atoms)); r.Len() != want {
		return nil, fmt.Errorf("it has %d bytes of sums, but its shape takes %d", r.Len(), want)
	}
	l := &Learner{
		options: o, automaton: automaton{make([]float64, len(o.Actions)), int(h.Acted), h.Input},
		seen: h.Seen, waiting: h.Waiting, energy: h.Energy, weight: h.Weight,
	}
	l.pad(atoms)
	for _, part := range l.arrays() {
		if err := binary.Read(r, le, part); err != nil {
			return nil, err
		}
	}
	if !l.sound() {
		return nil, errors.New("it holds numbers that no learning could have given")
	}
	l.refresh()
	return l, nil
}

// sound reports whether a decoded learner meets the conditions that keep its arithmetic finite.
func (l *Learner) sound() bool {
	wild := func(v float64) bool { return !(math.Abs(v) < 1e100) }
	upper := l.automaton.upper
	ok := l.seen >= 0 && l.seen < 1<<62 && l.energy >= 0 && (l.weight == 0 || l.weight >= 1) &&
		!slices.ContainsFunc(slices.Concat([]float64{l.energy, l.weight, l.automaton.input}, l.a.Data, l.c.Data), wild) &&
		!slices.ContainsFunc(upper, math.IsNaN) && (len(upper) == 0 || math.IsInf(upper[len(upper)-1], 1))
	for j, used := range l.lastUsed {
		ok = ok && used >= 0 && used <= l.seen && l.a.Row(j)[j] >= 0 && simd.Dot(l.b.Row(j), l.b.Row(j)) <= 1.0001
	}
	return ok
}
