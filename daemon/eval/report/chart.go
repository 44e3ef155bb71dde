package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
)

// The figures are drawn by template, since gonum/plot and its fonts would add 9 MB to the binary.
var (
	//go:embed figures.tmpl
	figuresText string
	figures     = template.Must(template.New("").Parse(figuresText))
)

// The plot's area, in pixels. figures.tmpl draws the frame and the legend around it.
const plotWidth, plotHeight = 560, 360

// palette holds Okabe and Ito's colours, which most colour-blind readers can tell apart, less the yellow. Further
// curves reuse them, dashed.
var palette = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"}

// A chart is a plot of named curves.
type chart struct {
	Title, XLabel, YLabel string
	names                 []string
	xs, ys                [][]float64 // for each name
}

func (c *chart) add(name string, x, y float64) {
	i := slices.Index(c.names, name)
	if i < 0 {
		i = len(c.names)
		c.names, c.xs, c.ys = append(c.names, name), append(c.xs, nil), append(c.ys, nil)
	}
	c.xs[i], c.ys[i] = append(c.xs[i], x), append(c.ys[i], y)
}

func (c *chart) draw(w io.Writer) error {
	const mostMarked = 30 // points; more would hide the line
	type curve struct {
		Name, Colour string
		Dashed       bool
		Marked       bool
		LegendY      int
		Points       [][2]string
	}
	x, y := newAxis(slices.Concat(c.xs...), 0, plotWidth), newAxis(slices.Concat(c.ys...), plotHeight, 0)
	curves := make([]curve, len(c.names))
	for i, name := range c.names {
		curves[i] = curve{name, palette[i%len(palette)], i >= len(palette), len(c.xs[i]) <= mostMarked, 10 + 20*i, nil}
		for j := range c.xs[i] {
			curves[i].Points = append(curves[i].Points, [2]string{x.place(c.xs[i][j]), y.place(c.ys[i][j])})
		}
	}
	return figures.ExecuteTemplate(w, "chart", map[string]any{"Chart": c, "Curves": curves, "X": x.ticks(), "Y": y.ticks()})
}

// An axis runs from first to last times step, over the pixels from start to end.
type axis struct{ first, last, step, start, end float64 }

// newAxis covers the values in at most about eight steps of 1, 2 or 5 times a power of ten.
func newAxis(values []float64, start, end float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	if low == high {
		low, high = 0, max(high, 1)
	}
	power := math.Pow10(int(math.Floor(math.Log10((high - low) / 8))))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if (high-low)/(factor*power) <= 8 {
			step = factor * power
		}
	}
	return axis{math.Floor(low / step), math.Ceil(high / step), step, start, end}
}

func (a axis) place(value float64) string {
	return fmt.Sprintf("%.1f", a.start+(a.end-a.start)*(value/a.step-a.first)/(a.last-a.first))
}

type tick struct{ At, Label string }

func (a axis) ticks() (ticks []tick) {
	decimals := max(0, -int(math.Floor(math.Log10(a.step)+1e-9)))
	for i := a.first; i <= a.last; i++ {
		ticks = append(ticks, tick{a.place(i * a.step), strconv.FormatFloat(i*a.step, 'f', decimals, 64)})
	}
	return ticks
}
