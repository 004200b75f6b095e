package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun"
)

// embeddedFiles lists the embedded files at or below the given paths, without tests.
func embeddedFiles(paths ...string) ([]string, error) {
	var names []string
	for _, root := range paths {
		err := fs.WalkDir(simrun.Sources, root, func(name string, file fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case file.Name() == "testdata":
				return fs.SkipDir
			case !file.IsDir() && !strings.HasSuffix(name, "_test.go"):
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func hashEmbedded(paths ...string) (string, error) {
	names, err := embeddedFiles(paths...)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, name := range names {
		data, err := simrun.Sources.ReadFile(name)
		if err != nil {
			return "", err
		}
		parts = append(parts, name, string(data))
	}
	return digest(parts...), nil
}

// extract writes embedded files below dir, laid out as in the repository.
func extract(dir string, paths ...string) error {
	names, err := embeddedFiles(paths...)
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := simrun.Sources.ReadFile(name)
		if err != nil {
			return err
		}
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
