package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Flags are what the command line says. Each may be empty; State and Source override the file.
type Flags struct {
	Config string
	State  string
	Source string
}

// Load returns the complete, checked settings. Paths in the file are relative to the file, and those in flags to the
// working folder.
func Load(flags Flags) (Settings, error) {
	here, err := os.Getwd()
	if err != nil {
		return Settings{}, err
	}
	s := Defaults()
	if flags.Config != "" {
		if err := s.read(flags.Config); err != nil {
			return Settings{}, err
		}
		s.anchor(filepath.Dir(absolute(here, flags.Config)))
	}
	s.State = cmp.Or(flags.State, s.State)
	if flags.Source != "" {
		switch len(s.Cameras) {
		case 0:
			s.Cameras = []Camera{{Source: flags.Source}}
		case 1:
			s.Cameras[0].Source = flags.Source
		default:
			return Settings{}, fmt.Errorf("--source cannot stand for the %d cameras in %s: change the source there", len(s.Cameras), flags.Config)
		}
	}
	s.anchor(here)
	s.complete()

	var errs []error
	for _, problem := range s.problems() {
		errs = append(errs, fmt.Errorf("%s: %s", cmp.Or(flags.Config, "settings"), problem))
	}
	return s, errors.Join(errs...)
}

// scheme matches a source that is not a path. It needs two letters, because C: is a drive.
var scheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]+:`)

// anchor makes relative paths absolute, starting from dir.
func (s *Settings) anchor(dir string) {
	s.State = absolute(dir, s.State)
	for i, c := range s.Cameras {
		if !scheme.MatchString(c.Source) {
			s.Cameras[i].Source = absolute(dir, c.Source)
		}
	}
}

func absolute(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// complete fills in the defaults of cameras and regions. A lone camera needs no name, and regions need not name it.
func (s *Settings) complete() {
	if len(s.Cameras) == 1 {
		lone := &s.Cameras[0]
		lone.Name = cmp.Or(lone.Name, defaultCamera)
		for i := range s.Regions {
			s.Regions[i].Camera = cmp.Or(s.Regions[i].Camera, lone.Name)
		}
	}
	for i, c := range s.Cameras {
		s.Cameras[i].FPS = cmp.Or(c.FPS, new(defaultFPS))
		if !slices.ContainsFunc(s.Regions, func(r Region) bool { return r.Camera == c.Name }) {
			s.Regions = append(s.Regions, Region{Name: c.Name, Camera: c.Name})
		}
	}
	for i := range s.Regions {
		r := &s.Regions[i]
		r.Model = cmp.Or(r.Model, DefaultModel)
		if r.Box == nil {
			r.Box = []float64{0, 0, 1, 1}
		}
	}
}
