package dataset

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestClassesTakeTurns(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{".DS_Store", "@eaDir/x.jpg", "a/1.jpg", "a/2.jpg", "a/night/3.jpg", "b é/1.jpg", "empty/Thumbs.db", "loose.jpg"} {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	items, err := Classes(root)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range items {
		if item.Err != nil {
			item.Class = "error"
		}
		got = append(got, item.Class+": "+filepath.Base(item.Path))
	}
	if want := []string{"error: loose.jpg", "a: 1.jpg", "b é: 1.jpg", "error: empty", "a: 2.jpg", "a: 3.jpg"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, notClasses := range []string{"b é", "loose.jpg"} {
		if _, err := Classes(filepath.Join(root, notClasses)); err == nil || !strings.Contains(err.Error(), "--label") {
			t.Errorf("%s: %v", notClasses, err)
		}
	}
}

func TestMapKeepsOrderAndStaysClose(t *testing.T) {
	items := make([]Item, 1000)
	for i := range items {
		items[i].Path = strconv.Itoa(i)
	}
	var calls atomic.Int64
	taken := 0
	for path := range Map(items, func(item Item) string { calls.Add(1); return item.Path }) {
		if path != strconv.Itoa(taken) {
			t.Fatalf("result %d is %s", taken, path)
		}
		if taken++; taken == 100 {
			break
		}
	}
	if ahead := int(calls.Load()) - taken; ahead > runtime.GOMAXPROCS(0) {
		t.Errorf("it worked %d items ahead", ahead)
	}
	for range Map(nil, Read) {
		t.Error("no items gave a result")
	}
}
