package scene

import (
	"bytes"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"
	"sync"
	"time"
)

// A Camera films whichever scene it was last shown.
type Camera struct {
	mu     sync.Mutex
	scene  Scene
	frames int
	rng    *rand.Rand
}

// NewCamera returns a camera that looks at the closed gate.
func NewCamera(seed uint64) *Camera {
	return &Camera{scene: Closed, rng: rand.New(rand.NewPCG(seed, 0))}
}

// Show changes the scene from the next frame on.
func (c *Camera) Show(s Scene) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scene = s
}

// JPEG returns the next frame.
func (c *Camera) JPEG() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frames++
	light := 0.9 + 0.12*math.Sin(float64(c.frames)/3) // clouds pass every 19 frames
	var b bytes.Buffer
	_ = jpeg.Encode(&b, Draw(c.scene, light, c.rng), &jpeg.Options{Quality: 85}) // fails only if the writer does
	return b.Bytes()
}

// MJPEG serves the JPEGs that next returns as a network camera does, one each interval.
func MJPEG(next func() []byte, interval time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parts := multipart.NewWriter(w)
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary="+parts.Boundary())
		tick := time.NewTicker(interval)
		defer tick.Stop()
		for {
			frame := next()
			part, err := parts.CreatePart(textproto.MIMEHeader{
				"Content-Type":   {"image/jpeg"},
				"Content-Length": {strconv.Itoa(len(frame))},
			})
			if err != nil {
				return
			}
			if _, err := part.Write(frame); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			select {
			case <-tick.C:
			case <-r.Context().Done():
				return
			}
		}
	})
}
