package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"engram/daemon/model"
)

// Settings describe one node. configs/engram.toml explains each of them.
type Settings struct {
	Node     string   `toml:"node"`
	State    string   `toml:"state"`
	HTTP     HTTP     `toml:"http"`
	MQTT     MQTT     `toml:"mqtt"`
	Learning Learning `toml:"learning"`
	Cameras  []Camera `toml:"camera"`
	Regions  []Region `toml:"region"`
}

// HTTP is where the API is served.
type HTTP struct {
	Listen string `toml:"listen"`
}

// MQTT is where answers are reported. With no Broker they are not.
type MQTT struct {
	Broker   string  `toml:"broker"`
	Username string  `toml:"username"`
	Password string  `toml:"password"`
	Debounce float64 `toml:"debounce"` // seconds that a new answer must last before it is published
}

// Learning holds the budgets that each of the node's models gets.
type Learning struct {
	Storage  int    `toml:"storage"`
	Learners int    `toml:"learners"`
	Kernels  int    `toml:"kernels"`
	Atoms    int    `toml:"atoms"`
	Net      string `toml:"net"`
	Steps    int    `toml:"steps"`
	Threads  int    `toml:"threads"` // 0 leaves one core for frames and trains on the others
}

// Options returns the budgets as a model takes them.
func (l Learning) Options() model.Options {
	o := model.Defaults()
	o.Storage, o.Learners, o.Kernels, o.Atoms, o.Net, o.Steps = l.Storage, l.Learners, l.Kernels, l.Atoms, l.Net, l.Steps
	o.Threads = cmp.Or(l.Threads, max(runtime.GOMAXPROCS(0)-1, 1))
	return o
}

// A Camera is a named source of frames.
type Camera struct {
	Name   string   `toml:"name"`
	Source string   `toml:"source"`
	FPS    *float64 `toml:"fps"` // never nil once complete; a pointer tells a written 0 from none
}

// A Region is a named box in one camera, answered by one model.
type Region struct {
	Name   string    `toml:"name"`
	Camera string    `toml:"camera"`
	Box    []float64 `toml:"box"` // left, top, right, bottom as fractions of the frame
	Model  string    `toml:"model"`
}

// DefaultModel is the model of a region or a command that names none.
const DefaultModel = "default"

const (
	defaultCamera = "camera"
	defaultFPS    = 5.0
)

// Defaults returns the settings of a node with no file.
func Defaults() Settings {
	o := model.Defaults()
	return Settings{
		Node:     hostName(),
		State:    DefaultState(),
		HTTP:     HTTP{Listen: "127.0.0.1:8470"},
		MQTT:     MQTT{Debounce: 0.5},
		Learning: Learning{Storage: o.Storage, Learners: o.Learners, Kernels: o.Kernels, Atoms: o.Atoms, Net: o.Net, Steps: o.Steps},
	}
}

// DefaultState returns this user's state folder, or "" for a user with no home.
func DefaultState() string {
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return filepath.Join(dir, "engram")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "engram")
}

// hostName returns the host's name without its domain, which changes with the network.
func hostName() string {
	host, _ := os.Hostname() // if there is none, the check of the node's name asks for one
	short, _, _ := strings.Cut(host, ".")
	return short
}
