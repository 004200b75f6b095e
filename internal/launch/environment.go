package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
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

// A place is a rank's position in its world and on its pretend node.
type place struct{ rank, size, localRank, localSize int }

// placeVariables hold each field of a place: simrun's own names, then MPICH's and Open MPI's.
var placeVariables = [...][]string{
	{"SIMRUN_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"},
	{"SIMRUN_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"},
	{"MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK"},
	{"MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"},
}

func (p place) settings() []string {
	var settings []string
	for i, value := range [...]int{p.rank, p.size, p.localRank, p.localSize} {
		for _, name := range placeVariables[i] {
			settings = append(settings, name+"="+strconv.Itoa(value))
		}
	}
	return settings
}

func places(j *job.Job, w job.World) []place {
	all, onNode := make([]place, w.Size()), map[int]int{}
	for rank := range all {
		all[rank] = place{rank: rank, size: w.Size(), localRank: onNode[j.Node(w.ID(rank))]}
		onNode[j.Node(w.ID(rank))]++
	}
	for rank := range all {
		all[rank].localSize = onNode[j.Node(w.ID(rank))]
	}
	return all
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
