package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkProduct holds one kind of product to its formula for every count of rows and columns that ends a tile,
// with scattered tables and each epilogue. The twins pass the same test, exactly.
func checkProduct[T Float](t *testing.T, rng *rand.Rand, lanewise int, run func(rows []Row, steps []Step, cols int, c, a, b []T, e Epilogue[T])) {
	t.Helper()
	for cols := Cols; cols <= 136; cols += Cols {
		for n := 1; n <= 20; n++ {
			a, b, c := random[T](rng, 300), random[T](rng, 300), random[T](rng, n*(cols+1)+1)
			var rows []Row
			for _, i := range rng.Perm(n) {
				rows = append(rows, Row{20 + 2*rng.Int32N(25), int32(1 + i*(cols+1))})
			}
			var steps []Step
			for range 1 + rng.IntN(3) {
				first := 2*rng.Int32N(30) - 20
				for k := range int32(2 * Depth) {
					steps = append(steps, Step{first + k, rng.Int32N(150)})
				}
			}
			e := Plus([][]T{nil, c, random[T](rng, len(c))}[rng.IntN(3)])
			if rng.IntN(2) == 0 {
				e.Bias, e.Lo, e.Hi = random[T](rng, cols), -20, 30
			}
			want := slices.Clone(c)
			for _, r := range rows {
				for j := range cols {
					var sum T
					for _, s := range steps {
						sum += a[int(r.A+s.A)+j*lanewise] * b[int(s.B)+j]
					}
					if e.Add != nil {
						sum += e.Add[int(r.C)+j]
					}
					if e.Bias != nil {
						sum += e.Bias[j]
					}
					want[int(r.C)+j] = min(max(sum, e.Lo), e.Hi)
				}
			}
			if run(rows, steps, cols, c, a, b, e); !slices.Equal(c, want) {
				t.Fatalf("%d rows, %d columns:\n got %v\nwant %v", n, cols, c, want)
			}
		}
	}
}

func runDense[T Float](rows []Row, steps []Step, cols int, c, a, b []T, e Epilogue[T]) {
	NewDense[T](rows, steps, cols).Run(c, a, b, e)
}

func TestProductsAtEveryTileEdge(t *testing.T) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		checkProduct(t, rng, 0, runDense[float32])
		checkProduct(t, rng, 0, runDense[float64])
		checkProduct(t, rng, 1, func(rows []Row, steps []Step, cols int, c, a, b []float32, e Epilogue[float32]) {
			NewChannelwise(rows, steps, cols).Run(c, a, b, e)
		})
		checkProduct(t, rng, 0, func(rows []Row, steps []Step, cols int, c, a, b []float32, e Epilogue[float32]) {
			p := NewPacked(rows, steps, cols)
			p.Load(b, 1)
			p.Run(c, a, e)
		})
	})
}

// The random values are exact in bfloat16.
func TestBF16ProductsAtEveryTileEdge(t *testing.T) {
	if !HasBF16() {
		t.Skip("this processor has no bfloat16")
	}
	rng := rand.New(rand.NewPCG(1, 2))
	checkProduct(t, rng, 0, func(rows []Row, steps []Step, cols int, c, a, b []float32, e Epilogue[float32]) {
		p, pairs := NewPackedBF16(rows, steps, cols), make([]float32, len(a)/2)
		Narrow(pairs, a)
		p.Load(b, 1)
		p.Run(c, pairs, e)
	})
	checkProduct(t, rng, 0, func(rows []Row, steps []Step, cols int, c, a, b []float32, e Epilogue[float32]) {
		// a·b = (a − 1)·b + 1·b
		ones, lessOne := slices.Repeat([]float32{1}, len(a)), slices.Clone(a)
		Axpy(lessOne, -1, ones)
		Interleave(a, lessOne, ones)
		Interleave(b, b, b)
		NewDenseBF16(rows, steps, cols).Run(c, a, b, e)
	})
}

func TestBF16RoundsToNearestEven(t *testing.T) {
	if !HasBF16() {
		t.Skip("this processor has no bfloat16")
	}
	pair := func(x, y float32) uint32 {
		round := func(f float32) uint32 { b := math.Float32bits(f); return (b + 0x7fff + b>>16&1) >> 16 }
		return round(x) | round(y)<<16
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 100 {
		x, narrowed, interleaved := make([]float32, 2*n), make([]float32, n+1), make([]float32, n+1)
		for i := range x {
			x[i] = float32(rng.NormFloat64())
		}
		Narrow(narrowed[:n], x)
		Interleave(interleaved[:n], x[:n], x[n:])
		for i := range n {
			if math.Float32bits(narrowed[i]) != pair(x[2*i], x[2*i+1]) || math.Float32bits(interleaved[i]) != pair(x[i], x[n+i]) {
				t.Fatalf("pair %d of %d is wrong", i, n)
			}
		}
		if narrowed[n] != 0 || interleaved[n] != 0 {
			t.Fatalf("%d pairs: wrote past the end", n)
		}
	}
}

// inset returns a random matrix within a wider one.
func inset[T Float](rng *rand.Rand, rows, cols int) Matrix[T] {
	return Matrix[T]{random[T](rng, (rows+1)*(cols+3)), rows + 1, cols + 3, cols + 3}.View(1, 1, rows, cols)
}

func checkMultiply[T Float](t *testing.T, rng *rand.Rand) {
	t.Helper()
	for _, size := range [][3]int{{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {1, 300, 10}, {73, 129, 7}, {33, 5, 401}, {150, 260, 24}} {
		rows, depth, cols := size[0], size[1], size[2]
		a, at, b, c := inset[T](rng, rows, depth), inset[T](rng, depth, rows), inset[T](rng, depth, cols), inset[T](rng, rows, cols)
		want := c
		want.Data = slices.Clone(c.Data)
		for i := range rows {
			for j := range cols {
				want.Row(i)[j] = 0
				for k := range depth {
					want.Row(i)[j] += (2*a.Row(i)[k] + at.Row(k)[i]) * b.Row(k)[j]
				}
			}
		}
		Mul(c, a, b)
		MulAdd(c, a, b)
		MulAddT(c, at, b)
		if !slices.Equal(c.Data, want.Data) {
			t.Errorf("%v: wrong product", size)
		}
	}
}

func TestMatrixProducts(t *testing.T) {
	eachSet(t, func(t *testing.T, rng *rand.Rand) {
		checkMultiply[float32](t, rng)
		checkMultiply[float64](t, rng)
	})
}

func benchmarkMultiply[T Float](b *testing.B, name string, multiply func(c, a, b Matrix[T])) {
	for _, n := range []int{64, 1024} {
		b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
			x, y, z := NewMatrix[T](n, n), NewMatrix[T](n, n), NewMatrix[T](n, n)
			x.Clear()
			y.Clear()
			for b.Loop() {
				multiply(z, x, y)
			}
			b.ReportMetric(2*float64(n*n)*float64(n*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	}
}

func BenchmarkMultiply(b *testing.B) {
	benchmarkMultiply(b, "f32", MulAdd[float32])
	benchmarkMultiply(b, "f64", MulAdd[float64])
	benchmarkMultiply(b, "f64-transposed", MulAddT[float64])
}
