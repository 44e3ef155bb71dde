package simd

import "unsafe"

// The twins' tile is one row of Cols columns. Its sums are separate variables so that they stay in registers.

// vector returns the Cols elements at an offset from p.
func vector[T Float](p *T, offset int32) *[Cols]T {
	return (*[Cols]T)(unsafe.Pointer(element(p, offset)))
}

func element[T Float](p *T, offset int32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), int(offset)*int(unsafe.Sizeof(*p))))
}

func (t *tileArgs[T]) tables() ([]Row, []Step) {
	steps := (uintptr(unsafe.Pointer(t.lastStep))-uintptr(unsafe.Pointer(t.steps)))/unsafe.Sizeof(Step{}) + 1
	return unsafe.Slice(t.rows, t.tiles), unsafe.Slice(t.steps, steps)
}

// finish stores clamp(sum + add + bias) as one row of c.
func (t *tileArgs[T]) finish(r Row, sums [Cols]T) {
	for j, sum := range sums {
		if t.add != nil {
			sum += vector(t.add, r.C)[j]
		}
		if t.bias != nil {
			sum += vector(t.bias, 0)[j]
		}
		vector(t.c, r.C)[j] = limit(sum, t.lo, t.hi)
	}
}

// dense sums a[r.A+s.A] · b[s.B+j] over the steps.
func dense[T Float](t tileArgs[T]) {
	rows, steps := t.tables()
	for _, r := range rows {
		var c0, c1, c2, c3, c4, c5, c6, c7 T
		for _, s := range steps {
			a, b := *element(t.a, r.A+s.A), vector(t.b, s.B)
			c0, c1, c2, c3 = c0+a*b[0], c1+a*b[1], c2+a*b[2], c3+a*b[3]
			c4, c5, c6, c7 = c4+a*b[4], c5+a*b[5], c6+a*b[6], c7+a*b[7]
		}
		t.finish(r, [Cols]T{c0, c1, c2, c3, c4, c5, c6, c7})
	}
}

// packed sums a[r.A+s.A+k] · b[(i·Depth+k)·Cols+j] over each step i and each k below Depth.
func packed[T Float](t tileArgs[T]) {
	rows, steps := t.tables()
	for _, r := range rows {
		var c0, c1, c2, c3, c4, c5, c6, c7 T
		for i, s := range steps {
			for k := range int32(Depth) {
				a, b := *element(t.a, r.A+s.A+k), vector(t.b, (int32(i)*Depth+k)*Cols)
				c0, c1, c2, c3 = c0+a*b[0], c1+a*b[1], c2+a*b[2], c3+a*b[3]
				c4, c5, c6, c7 = c4+a*b[4], c5+a*b[5], c6+a*b[6], c7+a*b[7]
			}
		}
		t.finish(r, [Cols]T{c0, c1, c2, c3, c4, c5, c6, c7})
	}
}

// channelwise sums a[r.A+s.A+j] · b[s.B+j] over the steps.
func channelwise[T Float](t tileArgs[T]) {
	rows, steps := t.tables()
	for _, r := range rows {
		var c0, c1, c2, c3, c4, c5, c6, c7 T
		for _, s := range steps {
			a, b := vector(t.a, r.A+s.A), vector(t.b, s.B)
			c0, c1, c2, c3 = c0+a[0]*b[0], c1+a[1]*b[1], c2+a[2]*b[2], c3+a[3]*b[3]
			c4, c5, c6, c7 = c4+a[4]*b[4], c5+a[5]*b[5], c6+a[6]*b[6], c7+a[7]*b[7]
		}
		t.finish(r, [Cols]T{c0, c1, c2, c3, c4, c5, c6, c7})
	}
}
