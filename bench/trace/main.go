// Command trace writes one training pass and one inference of each built-in network as .npy files, for parity.py.
//
//	go run ./bench/trace DIR [INSTRUCTION_SET]
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"gorgonia.org/tensor"

	"engram/deep"
	"engram/internal/simd"
)

const classes, images = 10, 16

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: trace DIR [INSTRUCTION_SET]")
	}
	if len(os.Args) > 2 {
		check(simd.Use(os.Args[2]))
	}
	for _, arch := range deep.Archs() {
		write(filepath.Join(os.Args[1], arch.Name), arch)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func write(dir string, arch deep.Arch) {
	rng, net := rand.New(rand.NewPCG(1, 2)), deep.New(arch, classes, 1)
	pixels, labels := make([]float32, images*arch.Side*arch.Side*3), make([]int, images)
	for i := range pixels {
		pixels[i] = float32(rng.NormFloat64())
	}
	for i := range labels {
		labels[i] = rng.IntN(classes)
	}
	input := tensor.New(tensor.WithShape(images, arch.Side, arch.Side, 3), tensor.WithBacking(pixels))

	check(os.MkdirAll(dir, 0o755))
	save := func(name string, t *tensor.Dense) {
		var npy bytes.Buffer
		check(t.WriteNpy(&npy))
		check(os.WriteFile(filepath.Join(dir, name+".npy"), npy.Bytes(), 0o644))
	}
	for name, w := range net.Weights() {
		// Fresh gains and statistics are all 0 or 1, which would hide a mistake in using them.
		if !strings.HasSuffix(name, "filter") {
			for i := range w.Float32s() {
				w.Float32s()[i] += (rng.Float32() - 0.5) / 2
			}
		}
		save("weight."+name, w)
	}
	trace := net.Trace(input, labels)
	for name, g := range trace.Gradients {
		save("gradient."+name, g)
	}
	for i, out := range trace.Outputs {
		save(fmt.Sprint("output.", i), out)
	}
	save("input", input)
	save("logits", net.Compile().NewSession().Logits(input))
	about, err := json.Marshal(map[string]any{"arch": arch, "classes": classes, "labels": labels, "loss": trace.Loss})
	check(err)
	check(os.WriteFile(filepath.Join(dir, "about.json"), about, 0o644))
}
