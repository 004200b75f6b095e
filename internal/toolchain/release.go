package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/simrun-hpc/simrun"
)

var tarCommand = NewTool(Tool{What: "tar", Names: []string{"tar"}, Variable: "SIMRUN_TAR", Install: "tar"})

// Archive writes a gzipped tar file of a folder "simrun" that holds this binary, and every library
// and header that is not tied to a user's compiler.
func (k *Kit) Archive(path string) error {
	if err := NeedsLinux("a release archive"); err != nil {
		return err
	}
	shipped := librariesWhere(func(l *Library) bool { return len(l.Tools) == 0 })
	if err := k.Need(shipped...); err != nil {
		return err
	}
	stage, err := os.MkdirTemp("", "simrun-release")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	if err := k.stage(filepath.Join(stage, "simrun"), shipped); err != nil {
		return err
	}
	archive, err := os.Create(path)
	if err != nil {
		return err
	}
	tar := tarCommand.Command("-cz", "--owner=0", "--group=0", "--mode=u+rw,go+rX", "-C", stage, "simrun")
	tar.Stdout, tar.Stderr = archive, k.messages
	if err := errors.Join(tar.Run(), archive.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func (k *Kit) stage(prefix string, shipped []*Library) error {
	for _, l := range shipped {
		record, _ := filepath.Rel(prefix, l.recordIn(prefix))
		for _, file := range append(readRecord(k.File(record)).Facts, fact{Name: record}) {
			if err := copyFile(k.File(file.Name), filepath.Join(prefix, file.Name)); err != nil {
				return err
			}
		}
	}
	licence, err := simrun.Sources.ReadFile("LICENSE")
	return errors.Join(err,
		writeFile(filepath.Join(prefix, "LICENSE"), licence, 0o644),
		writeFile(filepath.Join(prefix, releaseMark), []byte(k.id), 0o644),
		copyFile(k.binary, filepath.Join(prefix, "bin", "simrun")))
}
