package sparse

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"engram/internal/simd"
)

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

// randomDictionary returns unit atoms that lean toward a common direction by the given amount.
func randomDictionary(tb testing.TB, seed uint64, atoms, dim int, lean float64) *Dictionary {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, atoms*dim)
	for atom := range slices.Chunk(values, dim) {
		for i := range atom {
			atom[i] = float32(rng.NormFloat64() + lean)
		}
		length := float32(math.Sqrt(float64(simd.Dot(atom, atom))))
		for i := range atom {
			atom[i] /= length
		}
	}
	d, err := NewDictionary(values, dim, 0.05)
	must(tb, err)
	return d
}

// mixtures returns n patches, each a sum of three of d's atoms.
func mixtures(seed uint64, d *Dictionary, n int) []float32 {
	rng := rand.New(rand.NewPCG(seed, 1))
	patches := make([]float32, n*d.Dim())
	for patch := range slices.Chunk(patches, d.Dim()) {
		for range 3 {
			simd.Axpy(patch, float32(rng.NormFloat64()), d.Atom(rng.IntN(d.Atoms())))
		}
	}
	return patches
}

func codesOf(c *Coder, patches []float32) []float32 {
	codes := make([]float32, len(patches)/c.d.Dim()*c.d.Atoms())
	c.Code(codes, patches)
	return codes
}

func meanError(d *Dictionary, patches []float32) (mean float64) {
	c, errors := d.NewCoder(), make([]float32, len(patches)/d.Dim())
	c.Errors(errors, codesOf(c, patches), patches)
	for _, e := range errors {
		mean += float64(e) / float64(len(errors))
	}
	return mean
}

// At the lasso's optimum, an atom's correlation with the residual is λ·sign(x) if it is used, and within ±λ if not.
func TestCodesAreOptimal(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 1}, {5, 30, 47}, {16, 16, 48}, {33, 20, 49}, {100, 36, 100}} {
		atoms, dim, n := shape[0], shape[1], shape[2]
		d := randomDictionary(t, 1, atoms, dim, 0.5)
		c, patches := d.NewCoder(), mixtures(1, d, n)
		c.Iterations, c.Tolerance = 5000, 0.002
		codes, residuals, errors := codesOf(c, patches), make([]float32, len(patches)), make([]float32, n)
		c.Residuals(residuals, codes, patches)
		c.Errors(errors, codes, patches)
		for i := range n {
			r := slices.Clone(patches[i*dim:][:dim])
			for j, x := range codes[i*atoms:][:atoms] {
				simd.Axpy(r, -x, d.Atom(j))
			}
			for j, x := range codes[i*atoms:][:atoms] {
				pull := float64(simd.Dot(r, d.Atom(j)) / d.lambda)
				if !(math.Abs(pull) < 1.02) || x != 0 && math.Abs(pull-math.Copysign(1, float64(x))) > 0.02 {
					t.Fatalf("shape %v: patch %d has code %v and a pull of %v λ on atom %d", shape, i, x, pull, j)
				}
			}
			want := simd.Dot(r, r) / 2
			simd.Axpy(r, -1, residuals[i*dim:][:dim])
			if simd.Dot(r, r) > 1e-9 || math.Abs(float64(errors[i]-want)) > 1e-5 {
				t.Fatalf("shape %v: patch %d has error %v, want %v, and its residual is off by %v", shape, i, errors[i], want, r)
			}
		}
	}
}

func TestCodeIgnoresItsNeighbours(t *testing.T) {
	d := randomDictionary(t, 2, 40, 25, 0.3)
	c, patches := d.NewCoder(), mixtures(2, d, 60)
	patches[0] = float32(math.NaN())
	together := codesOf(c, patches)
	for i := 1; i < 60; i++ {
		for j, alone := range codesOf(c, patches[i*25:][:25]) {
			if !(math.Abs(float64(alone-together[i*40+j])) < 1e-4) {
				t.Fatalf("patch %d, atom %d: %v alone, %v with the rest", i, j, alone, together[i*40+j])
			}
		}
	}
}

func TestRefineStartsFromTheGivenCodes(t *testing.T) {
	d := randomDictionary(t, 3, 40, 25, 0.3)
	c, patches := d.NewCoder(), mixtures(3, d, 5)
	want := codesOf(c, patches)
	got := slices.Clone(want)
	c.Iterations = 1
	c.Refine(got, patches)
	simd.Axpy(got, -1, want)
	if moved := simd.Dot(got, got); moved > 1e-4 {
		t.Errorf("one step from the answer moved it by %v", moved)
	}
}

func TestLipschitzBoundIsSafeAndTight(t *testing.T) {
	for seed := range uint64(40) {
		d := randomDictionary(t, seed, 1+int(seed*37%90), 1+int(seed*11%70), []float64{0, 0.1, 1, 1e4}[seed%4])
		var eigen mat.EigenSym
		if !eigen.Factorize(mat.NewSymDense(d.gram.Rows, convert([]float64(nil), d.gram.Data)), false) {
			t.Fatal("no eigenvalues")
		}
		if ratio := 1 / float64(d.step) / slices.Max(eigen.Values(nil)); ratio < 1 || ratio > 1.35 {
			t.Errorf("seed %d: the bound is %v times the largest eigenvalue", seed, ratio)
		}
	}
}

func BenchmarkCode(b *testing.B) {
	for _, shape := range [][2]int{{64, 36}, {128, 144}, {500, 400}} {
		b.Run(fmt.Sprintf("atoms=%d/dim=%d", shape[0], shape[1]), func(b *testing.B) {
			const n = 480
			d := randomDictionary(b, 1, shape[0], shape[1], 0.1)
			c, patches := d.NewCoder(), mixtures(1, d, n)
			codes := codesOf(c, patches)
			for b.Loop() {
				c.Code(codes, patches)
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds(), "patches/s")
		})
	}
}
