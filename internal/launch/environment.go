package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// environment is this process's, with settings added. The last setting of a name wins, and what
// tied this process to a job of its own is left out.
func environment(settings []string, without ...string) []string {
	seen := map[string]bool{requestVariable: true}
	for _, name := range without {
		seen[name] = true
	}
	var env []string
	for _, setting := range slices.Backward(slices.Concat(os.Environ(), settings)) {
		if name, _, _ := strings.Cut(setting, "="); !seen[name] {
			seen[name] = true
			env = append(env, setting)
		}
	}
	slices.Reverse(env)
	return env
}

// InFolder gives the path of a program in a rank's working folder, if it is there, and else its name.
func InFolder(dir, program string) string {
	if dir == "" || filepath.IsAbs(program) {
		return program
	}
	path, _ := filepath.Abs(filepath.Join(dir, program))
	if _, err := os.Stat(path); err != nil {
		return program
	}
	return path
}
