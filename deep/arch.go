package deep

import (
	"fmt"
	"strings"
)

// An Op is what a layer does with each window of its input.
type Op string

// The operations. A linear layer is a Conv on a 1×1 map.
const (
	Conv      Op = "conv"
	Depthwise Op = "depthwise"
	MaxPool   Op = "maxpool"
	AvgPool   Op = "avgpool" // padding counts as zeros
)

// A Layer computes relu(norm(op(input)) + residual), where all but the op is optional.
type Layer struct {
	Op       Op   `json:"op"`
	Size     int  `json:"size,omitempty"` // of the window; 0 is the whole map
	Stride   int  `json:"stride"`
	Pad      int  `json:"pad,omitempty"`
	Channels int  `json:"channels,omitempty"` // of a Conv; the other ops keep their input's
	Norm     bool `json:"norm,omitempty"`     // batch norm; a filter without it has a bias
	ReLU     bool `json:"relu,omitempty"`
	Skip     int  `json:"skip,omitempty"` // the input comes from this many layers before the previous one
	Add      int  `json:"add,omitempty"`  // the residual comes from this many layers back; 0 is none
}

// An Arch describes a network, from a square RGB image to its top hidden layer, which is a 1×1 map.
// A [Network] adds a linear layer that gives the classes' logits.
type Arch struct {
	Name   string  `json:"name"`
	Side   int     `json:"side"` // of the input, in pixels
	Layers []Layer `json:"layers"`
}

// Features is the width of the top hidden layer.
func (a Arch) Features() int {
	stages, err := a.stages(1)
	if err != nil {
		panic(err)
	}
	return stages[len(stages)-1].in.used
}

// Archs returns the built-in networks.
func Archs() []Arch {
	return []Arch{
		stout("stout32", 32), stout("stout48", 48), resnet8(), mobilenet025(),
		// MatConvNet's demos, which the dual memory paper uses.
		{"paper-mnist", 28, []Layer{
			{Op: Conv, Size: 5, Stride: 1, Channels: 20}, {Op: MaxPool, Size: 2, Stride: 2},
			{Op: Conv, Size: 5, Stride: 1, Channels: 50}, {Op: MaxPool, Size: 2, Stride: 2},
			{Op: Conv, Size: 4, Stride: 1, Channels: 500, ReLU: true},
		}},
		{"paper-cifar", 32, []Layer{
			{Op: Conv, Size: 5, Stride: 1, Pad: 2, Channels: 32, ReLU: true}, {Op: MaxPool, Size: 3, Stride: 2, Pad: 1},
			{Op: Conv, Size: 5, Stride: 1, Pad: 2, Channels: 32, ReLU: true}, {Op: AvgPool, Size: 3, Stride: 2, Pad: 1},
			{Op: Conv, Size: 5, Stride: 1, Pad: 2, Channels: 64, ReLU: true}, {Op: AvgPool, Size: 3, Stride: 2, Pad: 1},
			{Op: Conv, Size: 4, Stride: 1, Channels: 64, ReLU: true},
		}},
	}
}

// Lookup returns the built-in network of that name.
func Lookup(name string) (Arch, error) {
	var names []string
	for _, a := range Archs() {
		if a.Name == name {
			return a, nil
		}
		names = append(names, a.Name)
	}
	return Arch{}, fmt.Errorf("no network is called %q: choose from %s", name, strings.Join(names, ", "))
}

var globalPool = Layer{Op: AvgPool, Stride: 1}

// unit is a filter that keeps its map's size at stride 1, with batch norm and ReLU.
func unit(op Op, size, stride, channels int) Layer {
	return Layer{Op: op, Size: size, Stride: stride, Pad: size / 2, Channels: channels, Norm: true, ReLU: true}
}

// stout is engram's own network. It halves the image at once and spends its arithmetic on wide layers over small maps,
// which gives more accuracy for each second of training than resnet8's narrow layers at full size.
func stout(name string, width int) Arch {
	layers := []Layer{{Op: Conv, Size: 4, Stride: 2, Pad: 1, Channels: width, Norm: true, ReLU: true}}
	for _, channels := range []int{width, 2 * width, 4 * width} {
		if channels > width {
			layers = append(layers, unit(Conv, 3, 2, channels))
		}
		layers = append(layers, unit(Conv, 3, 1, channels))
		layers[len(layers)-1].Add = 1
	}
	return Arch{name, 32, append(layers, globalPool)}
}

// resnet8 is MLPerf Tiny's image classifier.
func resnet8() Arch {
	const width = 16
	layers := []Layer{unit(Conv, 3, 1, width), unit(Conv, 3, 1, width), unit(Conv, 3, 1, width)}
	layers[2].Add = 2
	for _, channels := range []int{2 * width, 4 * width} {
		shortcut, first, second := unit(Conv, 1, 2, channels), unit(Conv, 3, 2, channels), unit(Conv, 3, 1, channels)
		shortcut.ReLU, first.Skip, second.Add = false, 1, 2
		layers = append(layers, shortcut, first, second)
	}
	return Arch{"resnet8", 32, append(layers, globalPool)}
}

// mobilenet025 is MLPerf Tiny's visual-wake-words network: MobileNet at a quarter of its width.
func mobilenet025() Arch {
	layers := []Layer{unit(Conv, 3, 2, 8)}
	for _, block := range []struct{ channels, stride int }{
		{16, 1}, {32, 2}, {32, 1}, {64, 2}, {64, 1}, {128, 2}, {128, 1}, {128, 1}, {128, 1}, {128, 1}, {128, 1}, {256, 2}, {256, 1},
	} {
		layers = append(layers, unit(Depthwise, 3, block.stride, 0), unit(Conv, 1, 1, block.channels))
	}
	return Arch{"mobilenet025", 96, append(layers, globalPool)}
}
