package edge

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"testing"

	xdraw "golang.org/x/image/draw"
)

func scramble(rng *rand.Rand, planes ...[]byte) {
	for _, plane := range planes {
		for i := range plane {
			plane[i] = byte(rng.Uint32())
		}
	}
}

func noisyFrame(rng *rand.Rand, w, h int) *image.YCbCr {
	frame := image.NewYCbCr(image.Rect(0, 0, w, h), image.YCbCrSubsampleRatio420)
	scramble(rng, frame.Y, frame.Cb, frame.Cr)
	return frame
}

func TestResizeMatchesFloatingPoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	side := func() int { return 1 + rng.IntN(1<<rng.IntN(9)) }
	for range 300 {
		src := image.NewRGBA(image.Rect(0, 0, side(), side()))
		draw.Draw(src, src.Rect, noisyFrame(rng, src.Rect.Dx(), src.Rect.Dy()), image.Point{}, draw.Src)
		size := image.Rect(0, 0, side(), side())
		got, want := image.NewRGBA(size), image.NewRGBA(size)
		Resize(got, src)
		xdraw.BiLinear.Scale(want, size, src, src.Rect, draw.Src, nil)
		for i := range got.Pix {
			if d := int(got.Pix[i]) - int(want.Pix[i]); d < -1 || d > 2 { // the reference rounds down
				t.Fatalf("%v to %v: byte %d is %d, want %d", src.Rect, size, i, got.Pix[i], want.Pix[i])
			}
		}
	}
}

func TestFlatColourSurvivesAnyScale(t *testing.T) {
	want := color.RGBA{255, 0, 255, 255}
	for _, size := range []image.Point{{1, 1}, {maxImageSide, 1}, {1, maxImageSide}, {333, 225}} {
		src := image.NewRGBA(image.Rectangle{Max: size})
		draw.Draw(src, src.Rect, image.NewUniform(want), image.Point{}, draw.Src)
		dst := image.NewRGBA(image.Rect(0, 0, 3, 2))
		Resize(dst, src)
		if got := dst.RGBAAt(2, 1); got != want {
			t.Errorf("from %v: got %v", size, got)
		}
	}
}

func TestRegionEqualsFile(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	frame := noisyFrame(rng, 641, 481).SubImage(image.Rect(3, 5, 641, 481))
	for range 12 {
		box := Box{rng.Float64() / 2, rng.Float64() / 2, 0.5 + rng.Float64()/2, 0.5 + rng.Float64()/2}
		area := box.Pixels(frame.Bounds())
		pixels := image.NewRGBA(area)
		draw.Draw(pixels, area, frame, area.Min, draw.Src)
		file, err := Decode(encode(t, png.Encode, pixels))
		check(t, err)
		patch := Cut(frame, box)
		if want := image.Rect(0, 0, min(area.Dx(), MaxSide), min(area.Dy(), MaxSide)); patch.Rect != want {
			t.Errorf("box %v: the patch is %v, want %v", box, patch.Rect, want)
		}
		if d := distance(patch, Cut(file, Whole)); d != 0 {
			t.Errorf("box %v: off by %g levels", box, d)
		}
	}
}

func TestCutLaysAlphaOverWhite(t *testing.T) {
	for _, side := range []int{4, MaxSide + 1} {
		img := image.NewNRGBA(image.Rect(0, 0, side, side))
		draw.Draw(img, img.Rect, image.NewUniform(color.NRGBA{255, 0, 0, 51}), image.Point{}, draw.Src)
		if got, want := Cut(img, Whole).RGBAAt(1, 1), (color.RGBA{255, 204, 204, 255}); got != want {
			t.Errorf("side %d: got %v, want %v", side, got, want)
		}
	}
}

func TestBox(t *testing.T) {
	check(t, Whole.Validate())
	wantError(t, Box{10, 20, 300, 400}.Validate(), "not pixels")
	wantError(t, Box{0, 0, math.NaN(), 1}.Validate(), "NaN")
	wantError(t, Box{0.5, 0.5, 0.2, 0.6}.Validate(), "[0.5, 0.5, 0.2, 0.6] is empty")
	if got := (Box{0.999, 0, 1, 0.001}).Pixels(image.Rect(0, 0, 10, 10)); got != image.Rect(9, 0, 10, 1) {
		t.Errorf("a box smaller than a pixel covers %v", got)
	}
}

func TestResizeAllocatesNothing(t *testing.T) {
	src, small, large := ramp(100, 70), ramp(32, 32), ramp(64, 64)
	fewest := math.Inf(1) // of several runs, since the race detector empties pools at random
	for range 50 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() {
			Resize(small, src)
			Resize(large, src)
		}))
	}
	if fewest != 0 {
		t.Errorf("%g allocations", fewest)
	}
}

func BenchmarkCut(b *testing.B) {
	frame, err := Decode(encode(b, asJPEG, ramp(1920, 1080)))
	check(b, err)
	for _, side := range []float64{0.05, 0.25, 1} {
		box := Box{0, 0, side, side}
		b.Run(fmt.Sprint(box.Pixels(frame.Bounds()).Size()), func(b *testing.B) {
			for b.Loop() {
				Cut(frame, box)
			}
		})
	}
}

func BenchmarkResize(b *testing.B) {
	for _, sides := range [][2]int{{32, 32}, {64, 32}, {MaxSide, 32}, {MaxSide, 64}} {
		src, dst := ramp(sides[0], sides[0]), ramp(sides[1], sides[1])
		b.Run(fmt.Sprintf("%d to %d", sides[0], sides[1]), func(b *testing.B) {
			for b.Loop() {
				Resize(dst, src)
			}
		})
	}
}
