package source

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// installedFolders are those of the system, of Python and of Go.
var installedFolders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(/usr(/local)?)?/(lib|lib64|libexec|bin|sbin|include|share)/|^/(usr/local/go|nix/store)/|/(site-packages|dist-packages|lib/python3[.\d]*t?|pkg/mod)/`)
})

// isInstalled reports whether a file, or a place in it, came with a package and is not the user's own work.
func isInstalled(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	if path = filepath.Clean(path); installedFolders().MatchString(path) {
		return true
	}
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		// The prefixes of conda and Spack, and simrun's own. Spack's settings in a home are a .spack too.
		if exists(dir+"/conda-meta") || exists(dir+"/.spack/spec.json") || exists(dir+"/include/hip/simrun") {
			return true
		}
	}
	return false
}

func isSimruns(module string) bool { return exists(filepath.Dir(module) + "/libsimrun.so") }

var existing sync.Map

func exists(path string) bool {
	found, known := existing.Load(path)
	if !known {
		_, err := os.Stat(path)
		found, _ = existing.LoadOrStore(path, err == nil)
	}
	return found.(bool)
}
