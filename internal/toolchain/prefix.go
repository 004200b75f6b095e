package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Environment fills this build's prefix with wrappers and pkg-config files, and gives the shell lines
// that put it first. The launchers are further names for the binary.
func (k *Kit) Environment(launchers []string, version string) (string, error) {
	if err := NeedsLinux("simrun env"); err != nil {
		return "", err
	}
	home := k.prefix()
	if k.abi != nil {
		home = filepath.Join(home, k.abi.name)
	}
	bin, packages := filepath.Join(home, "bin"), filepath.Join(home, "lib", "pkgconfig")
	names, scripts, descriptions := slices.Clone(launchers), map[string]string{}, map[string]string{}
	for _, d := range drivers {
		for _, name := range d.Wrappers {
			if k.abi != nil && d.takesABI() { // a build may run it long after this shell has ended
				scripts[name] = "#!/bin/sh\nexec " + ShellLine(k.binary, d.Name, "-abi", k.abi.name) + " \"$@\"\n"
			} else {
				names = append(names, name)
			}
		}
		if len(d.Packages) == 0 || !d.Compiler.found() {
			continue
		}
		flags, err := d.flags(k, true)
		if err != nil {
			return "", err
		}
		for _, name := range d.Packages {
			descriptions[name] = fmt.Sprintf("Name: %s\nDescription: MPI and OpenSHMEM on one machine, from simrun %s\nVersion: %s\nCflags: %s\nLibs: %s\n",
				name, version, mpiVersion, ShellLine(flags.Compile...), ShellLine(flags.Link...))
		}
	}
	err := k.locked(k.id, func() error {
		for _, name := range names {
			if err := replace(filepath.Join(bin, name), func(link string) error { return os.Symlink(k.binary, link) }); err != nil {
				return err
			}
		}
		for name, text := range scripts {
			if err := writeFile(filepath.Join(bin, name), []byte(text), 0o755); err != nil {
				return err
			}
		}
		for name, text := range descriptions {
			if err := writeFile(filepath.Join(packages, name+".pc"), []byte(text), 0o644); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	toolkits, err := k.toolkits()
	return toolkits + fmt.Sprintf("export PATH=%s:\"$PATH\"\nexport PKG_CONFIG_PATH=%s\"${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}\"\nexport MPI_HOME=%s MPI_ROOT=%[3]s\n%[4]s",
		shellWord(bin), shellWord(packages), shellWord(home), wrapperSettings), err
}

// wrapperSettings replace those of an environment module, which builds look at before the path.
const wrapperSettings = "export MPICC=mpicc MPICXX=mpicxx MPIFC=mpifort MPIF90=mpif90 MPIF77=mpif77\n"
