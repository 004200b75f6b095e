package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/simrun-hpc/simrun/internal/finding"
)

type object = map[string]any

// SARIFStart is how every file of findings begins.
const SARIFStart = `{
  "$schema": "` + schema + `"`

const (
	schema = "https://json.schemastore.org/sarif-2.1.0.json"
	// rootName stands for the folder that paths are relative to.
	rootName = "SRCROOT"
)

var meanings = map[finding.Kind]string{
	finding.Misuse:   "The program breaks a rule of MPI, OpenSHMEM or the GPU's API.",
	finding.Deadlock: "Ranks wait for something that can never happen.",
	finding.Race:     "Two accesses to the same bytes conflict, and nothing orders them.",
	finding.Warning:  "The program does something that is wrong or not portable, and the run went on past it.",
	finding.Timeout:  "The job did not end within its time limit.",
	finding.Error:    "The job crashed, was aborted, or could not start.",
}

// WriteSARIF writes the findings in SARIF 2.1.0, with all that GitHub's code scanning requires.
func (o *Outcome) WriteSARIF(w io.Writer) error {
	s := newSARIF(o)
	var ids []string
	rules, results := []object{}, []object{}
	for _, f := range o.Findings() {
		id := cmp.Or(f.Check, string(f.Kind))
		if !slices.Contains(ids, id) {
			ids, rules = append(ids, id), append(rules, rule(f.Kind, id))
		}
		result := s.result(f)
		result["ruleId"], result["ruleIndex"] = id, slices.Index(ids, id)
		results = append(results, result)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": schema,
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "simrun", "version": o.Version, "rules": rules}},
			"invocations": []object{{
				"commandLine": o.Command, "startTimeUtc": o.Date.UTC().Format(time.RFC3339),
				"exitCode": o.Status, "executionSuccessful": o.Run.Length > 0,
			}},
			"originalUriBaseIds": object{rootName: object{"uri": fileURI(strings.TrimSuffix(s.root, "/") + "/")}},
			"results":            results,
		}},
	})
}

func rule(kind finding.Kind, id string) object {
	name, meaning := string(kind), cmp.Or(meanings[kind], string(kind))
	if id != name {
		name += ": " + id
	}
	return object{
		"id": id, "shortDescription": message(name), "fullDescription": message(meaning),
		"help": message(meaning + " The result gives each side with its rank, call and line, and the way out. See docs/findings.md in simrun."),
	}
}

// message keeps a name in a text from being read as a link.
func message(text string) object { return object{"text": strings.ReplaceAll(text, "](", "] (")} }

type sarif struct {
	sources       *sources
	program, root string
}

// newSARIF counts paths as CI services do: from the repository that holds the working folder or a finding, or else from that folder.
func newSARIF(o *Outcome) sarif {
	s := sarif{sources: newSources(o.Program)}
	s.program = resolved(s.sources.find(o.Program))
	working, _ := os.Getwd() // without it, paths stay absolute
	starts := []string{resolved(working)}
	for _, f := range o.Findings() {
		for _, side := range f.Sides {
			if p, ok := s.place(side.Where); ok && filepath.IsAbs(p.path) {
				starts = append(starts, p.path)
			}
		}
	}
	for _, start := range starts {
		s.root = cmp.Or(s.root, repositoryOf(start))
	}
	s.root = cmp.Or(s.root, starts[0])
	return s
}

func repositoryOf(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(filepath.Join(path, ".git")); err == nil {
			return path
		}
	}
	return ""
}

// resolved follows links, since code scanning shows no result that is behind one.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func (s sarif) place(where string) (place, bool) {
	p, ok := s.sources.place(where)
	return place{resolved(p.path), p.line}, ok
}

func (s sarif) relative(path string) (string, bool) {
	relative, err := filepath.Rel(s.root, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// A locatedSide is a side at its innermost line in the repository, if it has one there.
type locatedSide struct {
	finding.Side
	place
	inside bool
}

func (s sarif) locate(side finding.Side) (located locatedSide, ok bool) {
	for _, frame := range append([]finding.Frame{{Where: side.Where}}, side.Stack...) {
		p, known := s.place(frame.Where)
		if _, inside := s.relative(p.path); known && inside && !frame.System {
			return locatedSide{side, p, true}, true
		} else if known && !ok {
			located, ok = locatedSide{side, p, false}, true
		}
	}
	return located, ok
}

func (s sarif) result(f *finding.Finding) object {
	var sides []locatedSide
	for _, side := range f.Sides {
		if located, ok := s.locate(side); ok {
			sides = append(sides, located)
		}
	}
	if f.Clash != nil { // which side of a race came first differs from run to run
		slices.SortStableFunc(sides, func(a, b locatedSide) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.line, b.line)) })
	}
	primary := place{s.program, 1} // services drop a result that has no place
	if len(sides) > 0 {
		primary = sides[max(0, slices.IndexFunc(sides, func(l locatedSide) bool { return l.inside }))].place
	}
	text, related := message(strings.TrimPrefix(f.Error(), "simrun: ")), []object{}
	for _, side := range sides {
		if side.place != primary {
			location := s.location(side.place)
			location["id"], location["message"] = len(related)+1, message(side.Who+": "+side.What)
			related = append(related, location)
			text["text"] = fmt.Sprintf("%s\nSee [%s](%d).", text["text"], side.Who, len(related)) // GitHub shows only those that are linked
		}
	}
	result := object{
		"level": "error", "message": text, "properties": object{"kind": f.Kind},
		"locations": []object{s.location(primary)}, "relatedLocations": related,
		"partialFingerprints": object{"primaryLocationLineHash": lineHash(s.sources.read(primary.path), primary.line)},
	}
	if f.Kind == finding.Warning {
		result["level"] = "warning"
	}
	result["stacks"], result["codeFlows"] = s.stacks(f)
	return result
}

// stacks gives each stack a second time as a flow, from the outside in, since GitHub shows only those.
func (s sarif) stacks(f *finding.Finding) (stacks, flows []object) {
	stacks, flows = []object{}, []object{}
	for _, side := range f.Sides {
		var frames, steps []object
		for _, frame := range side.Folded() {
			location := object{}
			if p, ok := s.place(frame.Where); ok && !frame.System {
				location = s.location(p)
				steps = slices.Insert(steps, 0, object{"location": location})
			}
			location["message"] = message(cmp.Or(frame.Function, frame.Where, "?"))
			frames = append(frames, object{"location": location})
		}
		title := message(side.Who + ": " + side.What)
		if len(frames) > 0 {
			stacks = append(stacks, object{"message": title, "frames": frames})
		}
		if len(steps) > 1 {
			flows = append(flows, object{"message": title, "threadFlows": []object{{"locations": steps}}})
		}
	}
	return stacks, flows
}

func (s sarif) location(p place) object {
	artifact := object{"uri": (&url.URL{Path: p.path}).String()}
	if relative, inside := s.relative(p.path); inside {
		artifact = object{"uri": (&url.URL{Path: relative}).String(), "uriBaseId": rootName}
	} else if filepath.IsAbs(p.path) {
		artifact["uri"] = fileURI(p.path)
	}
	text := s.sources.text(p)
	indent, length := len(text)-len(strings.TrimLeft(text, " \t")), len(utf16.Encode([]rune(text)))
	return object{"physicalLocation": object{
		"artifactLocation": artifact,
		"region":           object{"startLine": p.line, "endLine": p.line, "startColumn": indent + 1, "endColumn": length + 1},
	}}
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
