package toolchain

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun"
)

// sources holds files of simrun's own, by their paths in the repository.
type sources map[string][]byte

// addEmbedded adds the embedded files at or below a path, without tests.
func (s sources) addEmbedded(path string) error {
	return fs.WalkDir(simrun.Sources, path, func(name string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case file.Name() == "testdata":
			return fs.SkipDir
		case !file.IsDir() && !strings.HasSuffix(name, "_test.go"):
			s[name], err = simrun.Sources.ReadFile(name)
		}
		return err
	})
}

func isWithin(name, path string) bool { return strings.HasPrefix(name+"/", path+"/") }

// within names the files at or below the given paths, in order.
func (s sources) within(paths ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return isWithin(name, path) })
	})
}

func (s sources) hash() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, name, string(s[name]))
	}
	return digest(parts...)
}

func hashEmbedded(path string) (string, error) {
	s := sources{}
	err := s.addEmbedded(path)
	return s.hash(), err
}

// extract writes the files below dir, laid out as in the repository.
func (s sources) extract(dir string) error {
	for name, data := range s {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
