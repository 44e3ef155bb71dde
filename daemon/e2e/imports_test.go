package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport gives, for each part of the project, the other parts that its code may import. Tests may import any.
var mayImport = map[string][]string{
	"":          {"daemon"},
	"daemon":    {"edge", "deep", "fastpath", "sparse", "transport", "internal"},
	"edge":      {"internal"},
	"deep":      {"internal"},
	"fastpath":  {"internal"},
	"sparse":    {"internal"},
	"transport": {"internal"},
	"internal":  {},
}

// partOf returns the top folder of one of the project's packages.
func partOf(path string) (part string, ours bool) {
	module, rest, _ := strings.Cut(path, "/")
	part, _, _ = strings.Cut(rest, "/")
	return part, module == "engram"
}

func goList(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %q: %v", args, err)
	}
	return string(out)
}

func TestImportRules(t *testing.T) {
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "engram/...")) {
		paths := strings.Fields(line)
		from, _ := partOf(paths[0])
		allowed, ruled := mayImport[from]
		for _, path := range paths[1:] {
			if to, ours := partOf(path); ruled && ours && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s imports %s, but may import only %q", paths[0], path, allowed)
			}
		}
	}
}

func TestBinaryHoldsNoBrokerOrTestCode(t *testing.T) {
	for _, path := range strings.Fields(goList(t, "-deps", "engram")) {
		for _, banned := range []string{"github.com/nats-io/", "engram/daemon/demo", "engram/internal/testenv"} {
			if strings.HasPrefix(path, banned) {
				t.Errorf("the binary imports %s", path)
			}
		}
	}
}
