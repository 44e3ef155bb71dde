package sparse

import (
	"image"
	_ "image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/draw"

	"engram/internal/testenv"
)

// caltech returns the paper's input: a hundred images, grey, 40×40, each cut into four 20×20 patches.
func caltech(t *testing.T, offset int) []float32 {
	paths, err := filepath.Glob(testenv.Data(t, "caltech-101", "*", "*"))
	must(t, err)
	if len(paths) < 300 {
		t.Fatalf("found %d images, want 300", len(paths))
	}
	var patches []float32
	for _, i := range rand.New(rand.NewPCG(uint64(offset), 0)).Perm(100) {
		file, err := os.Open(paths[3*i+offset])
		must(t, err)
		photo, _, err := image.Decode(file)
		must(t, err)
		must(t, file.Close())
		grey := image.NewGray(image.Rect(0, 0, 40, 40))
		draw.BiLinear.Scale(grey, grey.Rect, photo, photo.Bounds(), draw.Src, nil)
		for p := range 4 * 400 {
			quarter, y, x := p/400, p%400/20, p%20
			patches = append(patches, float32(grey.GrayAt(quarter%2*20+x, quarter/2*20+y).Y)/255)
		}
	}
	return patches
}

// The folder holds three disjoint hundreds of images. Random atoms end under the limit as the paper says, and atoms
// from residuals do so with fewer.
func TestThePapersExperiment(t *testing.T) {
	for offset := range 3 {
		patches, o := caltech(t, offset), Paper()
		paper := learned(t, o, patches)
		o.Batch, o.FromResiduals = o.Period, true
		ours := learned(t, o, patches)
		t.Logf("random: %d atoms, error %.3f; from residuals: %d atoms, error %.3f", paper.Atoms(), paper.MeanError(), ours.Atoms(), ours.MeanError())
		if max(paper.MeanError(), ours.MeanError()) > o.Limit || ours.Atoms() > min(165, paper.Atoms()) {
			t.Errorf("want errors under %v, and from residuals at most 165 atoms and no more than at random", o.Limit)
		}
	}
}
