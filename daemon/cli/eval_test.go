package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// dayAndNight returns a folder with five images of each.
func dayAndNight(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for class, grey := range map[string]byte{"day": 200, "night": 20} {
		for i := range byte(5) {
			var data bytes.Buffer
			err := errors.Join(
				png.Encode(&data, &image.Gray{Pix: []byte{grey, grey + 5*i}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}),
				os.MkdirAll(filepath.Join(root, class), 0o700),
				os.WriteFile(filepath.Join(root, class, fmt.Sprint(i, ".png")), data.Bytes(), 0o600))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return root
}

func TestEvalNamesABadFileAndFinishes(t *testing.T) {
	train, reportDir := dayAndNight(t), t.TempDir()
	bad := filepath.Join(train, "day", "broken.png")
	if err := os.WriteFile(bad, []byte("not an image"), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	status := execute(t.Context(), []string{"eval", "--train", train, "--test", dayAndNight(t), "--json", "--report", reportDir}, &stdout, &stderr)
	if status != exitFailed || !strings.Contains(stderr.String(), bad) {
		t.Errorf("status %d: %s", status, &stderr)
	}
	var last struct {
		Accuracy         float64
		Examples, Tested int
	}
	lines := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &last); err != nil || len(lines) != 11 || last.Accuracy != 1 || last.Examples != 10 || last.Tested != 10 {
		t.Errorf("%s: %v", &stdout, err)
	}
	for _, name := range []string{"accuracy.svg", "accuracy.csv", "confusion-engram.svg", "confusion-engram.csv", "atoms-residuals.png"} {
		if _, err := os.Stat(filepath.Join(reportDir, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestEvalRefusesBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"":                                   "--test PATH or --holdout",
		"--holdout --storage 0":              "--storage 0",
		"--holdout --strategy best":          `"best"`,
		"--holdout --net huge":               `"huge"`,
		"--holdout --order sorted":           "drift",
		"--holdout --split 1":                "--split 1",
		"--holdout --each-example":           "mhn",
		"--holdout --strategy svm --other x": "--other",
		"--sparse --strategy svm":            "together",
	} {
		var stdout, stderr strings.Builder
		status := execute(t.Context(), append([]string{"eval", "--train", "x"}, strings.Fields(flags)...), &stdout, &stderr)
		if status != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: status %d: %s", flags, status, &stderr)
		}
	}
}
