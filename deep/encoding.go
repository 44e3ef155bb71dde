package deep

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const formatVersion = 1

// A header is the first line of a marshalled network. The values follow as little-endian float32.
type header struct {
	Version int  `json:"version"`
	Arch    Arch `json:"arch"`
	Classes int  `json:"classes"`
}

// MarshalBinary encodes the network with its description, so that it opens without the built-in ones.
func (n *Network) MarshalBinary() ([]byte, error) {
	line, err := json.Marshal(header{formatVersion, n.arch, n.Classes()})
	if err != nil {
		return nil, err
	}
	return binary.Append(append(line, '\n'), binary.LittleEndian, n.values)
}

// UnmarshalBinary decodes a network, and leaves n as it was if the data is malformed.
func (n *Network) UnmarshalBinary(data []byte) error {
	line, body, _ := bytes.Cut(data, []byte{'\n'})
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return fmt.Errorf("network header: %w", err)
	}
	if h.Version != formatVersion {
		return fmt.Errorf("the network has format %d, and this engram reads format %d", h.Version, formatVersion)
	}
	stages, err := h.Arch.stages(h.Classes)
	if err != nil {
		return err
	}
	if want := 4 * valueCount(stages); len(body) != want {
		return fmt.Errorf("network %q has %d bytes of weights, and needs %d", h.Arch.Name, len(body), want)
	}
	values := make([]float32, len(body)/4)
	if _, err := binary.Decode(body, binary.LittleEndian, values); err != nil {
		return err
	}
	if !finite(values) {
		return errors.New("the network has a weight that is not a finite number")
	}
	for i, s := range stages {
		if s.Norm && slices.Min(s.variance.of(values)) < 0 {
			return fmt.Errorf("layer %d of the network has a negative variance", i)
		}
	}
	*n = Network{h.Arch, stages, values}
	return nil
}
