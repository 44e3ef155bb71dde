package corpus

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"pgregory.net/rapid"

	"engram/internal/testenv"
)

func idx(shape []uint32, values ...byte) []byte {
	header, _ := binary.Append(nil, binary.BigEndian, append([]uint32{0x800 + uint32(len(shape))}, shape...))
	return append(header, values...)
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func record(label, red, green, blue byte) []byte {
	plane := func(v byte) []byte { return bytes.Repeat([]byte{v}, cifarPlane) }
	return slices.Concat([]byte{label}, plane(red), plane(green), plane(blue))
}

func picture(grey byte) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, &image.Gray{Pix: []byte{grey}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)})
	return out.Bytes()
}

type files map[string][]byte

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, dir string, part Part) *Set {
	t.Helper()
	set, err := Open(dir, part, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// describe gives each image's class, width and last pixel.
func describe(t *testing.T, set *Set) (lines []string) {
	t.Helper()
	for i := range set.Len() {
		patch, err := set.Patch(i)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprint(set.Classes[set.Class(i)], " ", patch.Rect.Dx(), patch.RGBAAt(patch.Rect.Dx()-1, patch.Rect.Dy()-1)))
	}
	return lines
}

func TestFormats(t *testing.T) {
	mnist := files{
		"train-images-idx3-ubyte.gz": zipped(idx([]uint32{2, 1, 2}, 1, 2, 3, 4)), "train-labels-idx1-ubyte": idx([]uint32{2}, 7, 3),
		"t10k-images.idx3-ubyte": idx([]uint32{1, 2, 1}, 5, 6), "t10k-labels.idx1-ubyte": idx([]uint32{1}, 9),
	}
	cifar := files{
		"data_batch_1.bin": slices.Concat(record(1, 1, 2, 3), record(0, 4, 5, 6)), "data_batch_2.bin": record(9, 7, 8, 9),
		"test_batch.bin": record(2, 0, 1, 0), "batches.meta.txt": []byte("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n\n"),
	}
	folder := files{"open/deep/x.png": picture(1), "shut/y.png": picture(2), "open/z.png": picture(3), "open/.DS_Store": nil}
	for _, c := range []struct {
		files files
		part  Part
		want  []string
	}{
		{mnist, Train, []string{"7 2 {2 2 2 255}", "3 2 {4 4 4 255}"}},
		{mnist, Test, []string{"9 1 {6 6 6 255}"}},
		{cifar, Train, []string{"b 32 {1 2 3 255}", "a 32 {4 5 6 255}", "j 32 {7 8 9 255}"}},
		{cifar, Test, []string{"c 32 {0 1 0 255}"}},
		{folder, Train, []string{"open 1 {1 1 1 255}", "open 1 {3 3 3 255}", "shut 1 {2 2 2 255}"}},
	} {
		if got := describe(t, open(t, c.files.write(t), c.part)); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWrongFilesAreNamed(t *testing.T) {
	const images, labels, batch = "train-images-idx3-ubyte", "train-labels-idx1-ubyte", "data_batch_1.bin"
	oneImage, oneLabel := idx([]uint32{1, 1, 1}, 0), idx([]uint32{1}, 0)
	corrupt := zipped(oneImage)
	corrupt[len(corrupt)-5]++
	for _, c := range []struct {
		files        files
		file, reason string
	}{
		{files{images: idx([]uint32{2, 2, 2}, 1), labels: oneLabel}, images, "cut short after 1 of 8"},
		{files{images: nil, labels: oneLabel}, images, "header"},
		{files{images: corrupt, labels: oneLabel}, images, "checksum"},
		{files{images: append(slices.Clone(oneImage), 0), labels: oneLabel}, images, "goes on"},
		{files{images: idx([]uint32{1 << 31, 1 << 31, 4}), labels: oneLabel}, images, "shape"},
		{files{images: idx([]uint32{1, 1, 225}, make([]byte, 225)...), labels: oneLabel}, images, "225×1"},
		{files{images: oneImage, labels: oneImage}, labels, "starts with"},
		{files{images: oneImage, labels: idx([]uint32{2}, 0, 0)}, labels, "2 labels"},
		{files{images: oneImage}, labels, ""},
		{files{batch: record(0, 0, 0, 0)[:100]}, batch, "cut short"},
		{files{batch: nil}, batch, "cut short"},
		{files{batch: record(10, 0, 0, 0)}, batch, "label 10"},
		{files{batch: record(0, 0, 0, 0), "batches.meta.txt": []byte("a b")}, "batches.meta.txt", "10 different"},
		{files{"test_batch.bin": record(0, 0, 0, 0)}, "data_batch_", "has no"},
	} {
		_, err := Open(c.files.write(t), Train, nil)
		if err == nil || !strings.Contains(err.Error(), c.file) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("got %v, want %s and %q", err, c.file, c.reason)
		}
	}
}

func TestRealSets(t *testing.T) {
	for name, want := range map[string]string{"mnist": "7", "cifar-10": "cat"} {
		set := open(t, testenv.Data(t, name), Test)
		if first := set.Classes[set.Class(0)]; set.Len() != 10_000 || len(set.Classes) != 10 || first != want {
			t.Errorf("%s: %d images of %q, and the first is a %s", name, set.Len(), set.Classes, first)
		}
	}
}

func TestShotsGoByTheHashOfTheName(t *testing.T) {
	// The SHA-1s of "a", "b" and "c" start with 86, e9 and 84.
	dir := files{"x/a": picture(1), "x/b": picture(2), "x/sub/c": picture(3), "y/b": picture(4)}.write(t)
	want := []string{"x 1 {3 3 3 255}", "x 1 {1 1 1 255}", "y 1 {4 4 4 255}"}
	if got := describe(t, open(t, dir, Train).Shots(2)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// sized returns a set with so many images in each class.
func sized(sizes ...int) *Set {
	var labels []int32
	classes := make([]string, len(sizes))
	for class, size := range sizes {
		classes[class] = fmt.Sprint(class)
		labels = append(labels, slices.Repeat([]int32{int32(class)}, size)...)
	}
	return newSet(&idxImages{}, classes, labels)
}

func TestDriftIsThePapersStream(t *testing.T) {
	stream := sized(slices.Repeat([]int{10}, 10)...).Drifting(1)
	for part, want := range []string{
		"0000111122", "0000112233", "0011223344", "1122334455", "2233445566",
		"3344556677", "4455667788", "5566778899", "6677889999", "7788889999",
	} {
		var got []byte
		for i := range 10 {
			got = append(got, byte('0'+stream.Class(10*part+i)))
		}
		if slices.Sort(got); string(got) != want {
			t.Errorf("part %d is %s, want %s", part, got, want)
		}
	}
}

func TestOrdersAndHoldoutUseEachImageOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, seed := sized(rapid.SliceOfN(rapid.IntRange(1, 30), 1, 40).Draw(t, "sizes")...), rapid.Uint64().Draw(t, "seed")
		kept, withheld := set.Holdout(seed)
		paired := set.ByClasses(seed)
		for _, sets := range [][]*Set{{set.Shuffled(seed)}, {set.Drifting(seed)}, {paired}, {kept, withheld}} {
			classes := make([]string, set.Len())
			for _, s := range sets {
				for _, it := range s.items {
					classes[it.at] += s.Classes[it.class]
				}
			}
			for i, class := range classes {
				if class != set.Classes[set.Class(i)] {
					t.Fatalf("image %d appears as %q", i, class)
				}
			}
		}
		if !slices.IsSortedFunc(paired.items, func(a, b item) int { return int(a.class/2 - b.class/2) }) {
			t.Fatal("a pair of classes came back")
		}
		if withheld.Len() != set.Len()/10 || !slices.Equal(set.Drifting(seed).items, set.Drifting(seed).items) {
			t.Fatal("the holdout must be a tenth, and a seed must repeat")
		}
	})
}

func FuzzIDX(f *testing.F) {
	f.Add(idx([]uint32{1, 2, 2}, 1, 2, 3, 4))
	f.Add(zipped(idx([]uint32{2, 1, 1}, 1, 2)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if shape, data, err := parseIDX(bytes.NewReader(file), 3); err == nil && len(data) != shape[0]*shape[1]*shape[2] {
			t.Errorf("%d values for the shape %v", len(data), shape)
		}
	})
}

func FuzzCIFAR(f *testing.F) {
	f.Add(record(3, 1, 2, 3))
	f.Fuzz(func(t *testing.T, file []byte) {
		labels, err := parseCIFAR(bytes.NewReader(file))
		if err == nil && (len(labels)*cifarRecord != len(file) || slices.Max(labels) >= cifarClasses) {
			t.Errorf("labels %v from %d bytes", labels, len(file))
		}
	})
}
