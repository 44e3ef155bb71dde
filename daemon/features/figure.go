package features

// Chosen with the constants of shape.go.
const (
	figureBlur  = 0.85 // pixels, as are the next three
	groundBlur  = 4
	boldBlur    = 5
	middleReach = 9

	clearSkew   = 0.15 // the skew from which the figure is wholly light, or wholly dark
	faintFigure = 0.003
)

// figure is a histogram of the directions in which one enters the figure: the thin things that stand out from the
// ground. Unlike edges, it tells a stroke's left side from its right, and it passes over shadows and gradual light.
func (e *Extractor) figure(dst []float32) {
	ink, bold, spare := &e.scratch[0], &e.scratch[1], &e.scratch[2]
	figureBlurrer.blur(ink, &e.grey, spare)
	groundBlurrer.blur(bold, &e.grey, spare)
	for i, ground := range bold {
		ink[i] -= ground
	}
	light := min(max(0.5+0.5*skew(ink)/clearSkew, 0), 1) // blended near a tie, so that noise cannot flip the features
	for i, v := range ink {
		ink[i] = (abs(v) + (2*light-1)*v) / 2
		bold[i] = ink[i] * ink[i]
	}
	boldBlurrer.blur(bold, bold, spare)
	root(bold[:], 1)
	faint := faintFigure + 0.5*mean(bold[:])
	for i, v := range ink {
		ink[i] = min(v/(1.5*bold[i]+faint), 1)
	}
	ink.gradient(&e.dx, &e.dy)
	for i, dx := range &e.dx {
		e.form.vote(i, turns(dx, e.dy[i]), sqrt(dx*dx+e.dy[i]*e.dy[i]))
	}
	e.form.read(dst)
}

// skew is 1 if all that stands out near the middle is lighter than its ground, and −1 if it is all darker.
func skew(detail *plane) float32 {
	signed, total := float32(0), float32(1e-9)
	for i, v := range detail {
		cube := v * v * v * middle[i/Side] * middle[i%Side]
		signed, total = signed+cube, total+abs(cube)
	}
	return signed / total
}
