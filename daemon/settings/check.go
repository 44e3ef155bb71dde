package settings

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"engram/daemon/model"
	"engram/edge"
	"engram/transport"
)

// Limits, each far above real use.
const (
	maxDebounce = 3600 // seconds
	maxRegions  = 1024
)

// A report gathers problems, so that one run names them all.
type report []string

func (r *report) add(format string, args ...any) { *r = append(*r, fmt.Sprintf(format, args...)) }

func (r *report) addError(prefix string, err error) {
	if err != nil {
		r.add("%s%v", prefix, err)
	}
}

// problems lists what is wrong with complete settings.
func (s *Settings) problems() report {
	var r report
	r.addError("", transport.CheckName("node", s.Node))
	if s.State == "" {
		r.add("state is not set: name a folder for what the node learns")
	}
	if strings.ContainsFunc(s.State, unicode.IsControl) {
		r.add("state = %q holds a control character: %s", s.State, backslashHint)
	}
	_, port, err := net.SplitHostPort(s.HTTP.Listen)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		r.add("http.listen = %q is not an address and a port: write it as %q", s.HTTP.Listen, Defaults().HTTP.Listen)
	}
	s.MQTT.check(&r)
	r.addError("learning: ", s.Learning.Options().Check())
	s.checkRegions(&r, s.checkCameras(&r))
	return r
}

func (m MQTT) check(r *report) {
	switch {
	case m.Broker != "":
		r.addError("mqtt: ", transport.Options{Broker: m.Broker, Node: "any", Username: m.Username, Password: m.Password}.Validate())
	case m.Username != "" || m.Password != "":
		r.add(`mqtt.broker is not set, but a login is: add one such as "tcp://127.0.0.1:1883"`)
	}
	if !(m.Debounce >= 0 && m.Debounce <= maxDebounce) {
		r.add("mqtt.debounce = %g is out of range: give 0 to %d seconds", m.Debounce, maxDebounce)
	}
}

// checkCameras returns the cameras' names.
func (s *Settings) checkCameras(r *report) (names []string) {
	for i, c := range s.Cameras {
		r.addError(fmt.Sprintf("[[camera]] %d: ", i+1), model.CheckName("camera", c.Name))
		if c.Name != "" && slices.Contains(names, c.Name) {
			r.add("camera %q is named twice: rename one", c.Name)
		}
		names = append(names, c.Name)
		if c.Source == "" {
			r.add("camera %q: source is not set: give an http:// address or a folder", c.Name)
		} else if _, err := edge.Open(c.Source, *c.FPS); err != nil { // it does not connect
			r.add("camera %q: %v", c.Name, err)
		}
	}
	return names
}

func (s *Settings) checkRegions(r *report, cameras []string) {
	if len(s.Regions) > maxRegions {
		r.add("there are %d regions: a node takes %d", len(s.Regions), maxRegions)
		return
	}
	seen := map[string]bool{}
	for i, region := range s.Regions {
		r.addError(fmt.Sprintf("[[region]] %d: ", i+1), transport.CheckName("region", region.Name))
		if region.Name != "" && seen[region.Name] {
			r.add("region %q is named twice: rename one (a camera with no region gets one of its own name)", region.Name)
		}
		seen[region.Name] = true

		prefix := fmt.Sprintf("region %q: ", region.Name)
		switch {
		case len(cameras) == 0:
			r.add("%sthere is no camera: add a [[camera]]", prefix)
		case !slices.Contains(cameras, region.Camera):
			r.add("%scamera = %q is not a camera: choose one of %q", prefix, region.Camera, cameras)
		}
		if len(region.Box) == 4 {
			r.addError(prefix, region.Area().Validate())
		} else {
			r.add("%sbox = %v has %d numbers: give [left, top, right, bottom]", prefix, region.Box, len(region.Box))
		}
		r.addError(prefix, model.CheckName("model", region.Model))
	}
}

// Area returns the region's box.
func (r Region) Area() edge.Box {
	return edge.Box{Left: r.Box[0], Top: r.Box[1], Right: r.Box[2], Bottom: r.Box[3]}
}
