//go:build !race

package sparse

import "testing"

// The race detector makes sync.Pool drop items at random, and the matrix products keep their scratch in one.
func TestCoderAllocatesNothing(t *testing.T) {
	d := randomDictionary(t, 4, 40, 25, 0.3)
	c, patches := d.NewCoder(), mixtures(4, d, 60)
	codes, errors := codesOf(c, patches), make([]float32, 60)
	if n := testing.AllocsPerRun(10, func() {
		c.Code(codes, patches)
		c.Errors(errors, codes, patches)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
