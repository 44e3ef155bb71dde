package scene

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
)

// A Scene is what is at the gate. Its value is the name that a person would teach.
type Scene string

// The scenes that Draw knows.
const (
	Closed Scene = "closed"
	Open   Scene = "open"
	Van    Scene = "van"
	Tree   Scene = "fallen-tree"
)

// The size of a frame in pixels.
const (
	Width  = 240
	Height = 160
)

// maxShake is how far the yard reaches beyond the frame, in pixels.
const maxShake = 30

// Gate is the box round the gate: left, top, right and bottom as fractions of the frame.
var Gate = []float64{0.2, 0.25, 0.8, 0.9}

var (
	sky    = color.RGBA{150, 190, 230, 255}
	grass  = color.RGBA{80, 130, 70, 255}
	gravel = color.RGBA{150, 145, 135, 255}
	brick  = color.RGBA{150, 80, 60, 255}
	iron   = color.RGBA{40, 40, 50, 255}
	paint  = color.RGBA{235, 235, 240, 255}
	glass  = color.RGBA{70, 100, 130, 255}
	lamp   = color.RGBA{250, 210, 90, 255}
	bark   = color.RGBA{80, 55, 30, 255}
)

// Draw returns one frame of a scene. A light of 1 is full day.
func Draw(s Scene, light float64, rng *rand.Rand) *image.RGBA {
	c := compose(s, 1, rng)
	c.expose(light, rng)
	return c.RGBA
}

// Recall returns a frame of a scene from some other day: the camera has been knocked, the light is anything from dusk
// to noon, and people, bins and railings stand about. They hide so much that the fixed features leave a network
// something to add.
func Recall(s Scene, rng *rand.Rand) *image.RGBA {
	c := compose(s, maxShake, rng)
	for range 22 {
		colour := color.RGBA{uint8(rng.IntN(256)), uint8(rng.IntN(256)), uint8(rng.IntN(256)), 255}
		x, y := 20+rng.IntN(180), 30+rng.IntN(90)
		if rng.IntN(2) == 0 {
			c.box(x, y, 8+rng.IntN(24), 15+rng.IntN(30), colour)
			continue
		}
		for i := range 3 + rng.IntN(4) {
			c.box(x+10*i, y, 3, 40, colour)
		}
	}
	c.expose(0.3+0.9*rng.Float64(), rng)
	return c.RGBA
}

// compose draws a scene in even light, with the camera moved by up to shake pixels each way.
func compose(s Scene, shake int, rng *rand.Rand) canvas {
	moved := image.Pt(rng.IntN(2*shake+1)-shake, rng.IntN(2*shake+1)-shake)
	c := canvas{image.NewRGBA(image.Rect(0, 0, Width, Height)), moved}
	c.yard()
	switch s {
	case Closed:
		c.gate(110)
	case Open:
		c.gate(14 + rng.IntN(6))
	case Van:
		c.gate(16)
		c.van(88 + rng.IntN(7))
	case Tree:
		c.gate(110)
		c.tree(rng)
	}
	return c
}

// A canvas is a frame seen by a camera that has moved by shake.
type canvas struct {
	*image.RGBA
	shake image.Point
}

func (c canvas) box(x, y, width, height int, colour color.RGBA) {
	draw.Draw(c.RGBA, image.Rect(x, y, x+width, y+height).Add(c.shake), image.NewUniform(colour), image.Point{}, draw.Src)
}

func (c canvas) disc(x, y, radius int, colour color.RGBA) {
	for dy := -radius; dy <= radius; dy++ {
		half := int(math.Sqrt(float64(radius*radius - dy*dy)))
		c.box(x-half, y+dy, 2*half, 1, colour)
	}
}

func (c canvas) yard() {
	c.box(-maxShake, -maxShake, Width+2*maxShake, Height, sky)
	c.box(-maxShake, 70, Width+2*maxShake, Height, grass)
	for y := 70; y <= Height+maxShake; y++ { // the drive widens towards the camera
		half := 20 + (y-70)*2/3
		c.box(Width/2-half, y, 2*half, 1, gravel)
	}
	c.box(-maxShake, 85, 53+maxShake, 45, brick)
	c.box(187, 85, 53+maxShake, 45, brick)
	c.box(53, 60, 12, 72, brick)
	c.box(175, 60, 12, 72, brick)
}

// gate draws the gate as wide as it looks: narrow when it has swung open.
func (c canvas) gate(width int) {
	const bars = 10
	c.box(65, 72, width, 4, iron)
	c.box(65, 120, width, 4, iron)
	for i := range bars + 1 {
		c.box(65+i*(width-3)/bars, 66, 3, 62, iron)
	}
}

func (c canvas) van(x int) {
	c.box(x+4, 122, 14, 14, iron)
	c.box(x+54, 122, 14, 14, iron)
	c.box(x, 52, 72, 74, paint)
	c.box(x+7, 60, 58, 26, glass)
	c.box(x+22, 102, 28, 12, iron)
	c.disc(x+11, 106, 6, lamp)
	c.disc(x+61, 106, 6, lamp)
}

func (c canvas) tree(rng *rand.Rand) {
	for x := 30; x < 190; x++ {
		c.box(x, 135-x/3, 1, 14, bark)
	}
	branches := rand.New(rand.NewPCG(1, 1)) // the same tree in every frame; only its leaves stir
	for range 260 {
		shade := uint8(branches.IntN(110))
		leaf := color.RGBA{140 + shade, 50 + shade, 15, 255}
		c.disc(75+branches.IntN(115)+rng.IntN(2), 42+branches.IntN(90)+rng.IntN(2), 2+branches.IntN(5), leaf)
	}
}

// expose scales the picture by the light and adds the sensor's noise.
func (c canvas) expose(light float64, rng *rand.Rand) {
	for i := 0; i < len(c.Pix); i += 4 {
		noise := 4 * rng.NormFloat64()
		for j := i; j < i+3; j++ {
			c.Pix[j] = uint8(min(max(float64(c.Pix[j])*light+noise, 0), 255))
		}
	}
}
