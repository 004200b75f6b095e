package gen

import (
	_ "embed"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/simrun-hpc/simrun"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// cudaFolder holds CUDA's headers, apart from the rest so that they hide no real toolkit.
const cudaFolder = "simrun_cuda/"

//go:embed cuda_names.txt
var cudaTable string

// spelledSources are the library's files that are compiled once for each runtime.
var spelledSources = []string{"by_address.c", "errors.c", "properties.c"}

// A respelling turns HIP's sources into CUDA's.
type respelling struct {
	names   map[string]string
	twins   map[string]string // of headers
	aliases map[string]string // headers that only include another
}

func readRespelling() (*respelling, error) {
	s := &respelling{map[string]string{}, map[string]string{}, map[string]string{}}
	shared, err := fs.Glob(simrun.Sources, folder+"include/hip/simrun/*.h")
	if err != nil {
		return nil, err
	}
	for _, name := range shared {
		s.twins["hip/simrun/"+path.Base(name)] = "simrun/" + path.Base(name)
	}
	return s, emit.EachEntry(cudaTable, func(section, line string) error {
		switch words := strings.Fields(line); section {
		case "Names":
			s.names[words[0]] = words[1]
		case "Headers":
			s.twins[words[0]] = words[1]
			for _, alias := range words[2:] {
				s.aliases[cudaFolder+alias] = cudaFolder + words[1]
			}
		default:
			for _, name := range expand(line) {
				s.aliases[cudaFolder+"cub/"+name+".cuh"], s.aliases["hipcub/"+name+".hpp"] = cudaFolder+"cub/cub.cuh", "hipcub/hipcub.hpp"
			}
		}
		return nil
	})
}

var (
	wordPattern    = regexp.MustCompile(`#include <[^>]*>|\w+`)
	hipNamePattern = regexp.MustCompile(`^hip[A-Z]`)
)

func (s *respelling) name(word string) string {
	if other, listed := s.names[word]; listed {
		return other
	}
	if hipNamePattern.MatchString(word) {
		return "cuda" + strings.TrimPrefix(word, "hip")
	}
	return word
}

// way leads from a file to a header, both named from the folder of all headers, so that no search path is needed.
func way(from, to string) string { return strings.Repeat("../", strings.Count(from, "/")) + to }

// file respells a text. Its includes of CUDA's headers start with prefix.
func (s *respelling) file(text []byte, prefix string) *emit.Text {
	out := newText()
	out.Line("#ifndef SIMRUN_CUDA\n#define SIMRUN_CUDA 1\n#endif")
	out.Line("%s", wordPattern.ReplaceAllStringFunc(string(text), func(word string) string {
		header := strings.TrimSuffix(strings.TrimPrefix(word, "#include <"), ">")
		if twin, found := s.twins[header]; found {
			return `#include "` + prefix + twin + `"`
		}
		return s.name(word)
	}))
	return out
}

// addTo adds the twin of each written file, and of the generated headers, which are given as CUDA has them.
func (s *respelling) addTo(files emit.Files, generated map[string]*emit.Text) error {
	const include = folder + "include/"
	for name := range generated {
		s.twins[name] = "simrun/" + path.Base(name)
	}
	for name, twin := range s.twins {
		text, err := simrun.Sources.ReadFile(include + name)
		if generated[name] != nil {
			text = generated[name].Bytes()
		} else if err != nil {
			return err
		}
		files[include+cudaFolder+twin] = s.file(text, way(twin, ""))
	}
	for alias, header := range s.aliases {
		top, below, _ := strings.Cut(alias, "/")
		files[include+alias] = newText()
		files[include+alias].Line("#include %q", way(below, strings.TrimPrefix(header, top+"/")))
	}
	for _, name := range spelledSources {
		text, err := simrun.Sources.ReadFile(folder + "c/" + name)
		if err != nil {
			return err
		}
		files[folder+"c/cuda_"+name] = s.file(text, cudaFolder)
	}
	return nil
}
