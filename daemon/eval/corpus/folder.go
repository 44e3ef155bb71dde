package corpus

import (
	"image"
	"path/filepath"
	"slices"
	"strings"

	"engram/daemon/dataset"
)

// A folder holds its files' paths end to end, less the root that they share.
type folder struct {
	root   string
	paths  string
	starts []int // of each path, and then the end of the last
}

func openFolder(root string, skip func(error)) (*Set, error) {
	files, err := dataset.Classes(root)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b dataset.Item) int { return strings.Compare(a.Class, b.Class) })
	var (
		f       = &folder{root: root, starts: []int{0}}
		paths   strings.Builder
		classes []string
		labels  []int32
	)
	for _, file := range files {
		if file.Err != nil {
			skip(file.Err)
			continue
		}
		below, err := filepath.Rel(root, file.Path)
		if err != nil {
			return nil, err
		}
		if len(classes) == 0 || file.Class != classes[len(classes)-1] {
			classes = append(classes, file.Class)
		}
		paths.WriteString(below)
		f.starts, labels = append(f.starts, paths.Len()), append(labels, int32(len(classes)-1))
	}
	f.paths = paths.String()
	return newSet(f, classes, labels), nil
}

func (f *folder) path(at int) string {
	return filepath.Join(f.root, f.paths[f.starts[at]:f.starts[at+1]])
}

func (f *folder) patch(at int) (*image.RGBA, error) {
	file := dataset.Read(dataset.Item{Path: f.path(at)})
	return file.Patch, file.Err
}
