package edge

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func splitAll(r io.Reader) (frames []string, err error) {
	s := newSplitter(r)
	for frame := new(bytes.Buffer); ; frames = append(frames, frame.String()) {
		if err := s.next(frame); err != nil {
			return frames, err
		}
	}
}

func TestSplitterFindsFrames(t *testing.T) {
	thumbnail := encode(t, asJPEG, ramp(4, 4))
	a := string(withSegment(encode(t, asJPEG, ramp(64, 48)), markerAPP1, thumbnail))
	b := string(withSegment(encode(t, asJPEG, ramp(40, 40)), markerAPP1, bytes.Repeat([]byte{0xff}, 1<<16-3)))
	const part = "\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n"
	for name, stream := range map[string]string{
		"multipart":         part + a + part + b + "\r\n--frame--",
		"back to back":      a + b,
		"no first boundary": a + part + b,
		"doubled boundary":  part + part + a + part + part + b,
		"extra dashes":      "----frame\n\n" + a + "\n----frame\n\n" + b,
		"wrong length":      "--frame\r\nContent-Length: 7\r\n\r\n" + a + part + b,
		"padding":           a + "\x00\x00\xff\xff\xff" + b + "\xff",
		"joined late":       a[len(a)-100:] + part + a + part + b,
		"broken frames":     a[:len(a)-30] + part + a + part + b + part + a[:len(a)-1],
		"empty image":       a + "\xff\xd8\xff\xd9" + b,
	} {
		for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if frames, err := splitAll(r); !errors.Is(err, io.EOF) || !slices.Equal(frames, []string{a, b}) {
				t.Errorf("%s: %d frames, then %v", name, len(frames), err)
			}
		}
	}
}

func TestSplitterLimit(t *testing.T) {
	filler := make([]byte, maxFrameBytes+1)
	for _, start := range []string{"", "\xff\xd8\xff\xda\x00\x02"} {
		if _, err := splitAll(io.MultiReader(strings.NewReader(start), bytes.NewReader(filler))); !errors.Is(err, errNoFrame) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

// Whatever comes first, the splitter gives only whole pieces of the stream, and finds its feet again.
func FuzzSplitter(f *testing.F) {
	good := string(encode(f, asJPEG, ramp(8, 8)))
	f.Add(good[:100])
	f.Add("\xff\xd8\xff\xda\x00\x02\xff\x00\xff\xd0\xff\xff\xd9")
	tail := strings.Repeat(" ", 1<<16) + good // past the reach of any segment's length
	f.Fuzz(func(t *testing.T, junk string) {
		stream := junk + tail
		frames, err := splitAll(strings.NewReader(stream))
		if !errors.Is(err, io.EOF) || len(frames) == 0 || frames[len(frames)-1] != good {
			t.Fatalf("the last frame was lost: %d frames, then %v", len(frames), err)
		}
		for _, frame := range frames {
			var found bool
			_, stream, found = strings.Cut(stream, frame)
			if !found || !strings.HasPrefix(frame, "\xff\xd8") || !strings.HasSuffix(frame, "\xff\xd9") {
				t.Fatalf("%q is not an image from the stream", frame)
			}
		}
	})
}
