package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMisplacedAddressKeepsItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, address := range []string{"http://a:SECRET@host/", `rtsp://a:SECRET"/ x@host`, "http://host/video?pwd=SECRET", "admin:SECRET@host"} {
		for _, args := range [][]string{
			{"run", address}, {address}, {"run", "--config=" + address}, {"run", "--isa", address},
			{"examples", "remove", address}, {"teach", "--state", "s", address}, {"classes", "--state", address},
		} {
			var out strings.Builder
			if status := execute(t.Context(), args, &out, &out); status == exitOK || strings.Contains(out.String(), "SECRET") {
				t.Errorf("%q: status %d: %s", args, status, &out)
			}
		}
	}
}

func TestNothingToTeachMakesNoState(t *testing.T) {
	t.Chdir(t.TempDir())
	empty, notes := filepath.Join("photos", "open"), filepath.Join("photos", "shut", "notes.jpg")
	if err := errors.Join(os.MkdirAll(empty, 0o700), os.MkdirAll(filepath.Dir(notes), 0o700), os.WriteFile(notes, []byte("words"), 0o600)); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	status := execute(t.Context(), []string{"teach", "--state", "s", "photos"}, &out, &out)
	for _, want := range []string{empty + " holds no images", notes, "no image to teach"} {
		if status != exitFailed || !strings.Contains(out.String(), want) {
			t.Errorf("status %d, and want %q in:\n%s", status, want, &out)
		}
	}
	if _, err := os.Stat("s"); err == nil {
		t.Error("made the state folder")
	}
}
