package report

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
)

type object = map[string]any

// rootName stands for the folder that paths are relative to.
const rootName = "SRCROOT"

// WriteSARIF writes the findings in SARIF 2.1.0.
func (o *Outcome) WriteSARIF(w io.Writer) error {
	s := sarif{newSources(o.Program), checkoutRoot()}
	var ids []string
	rules, results := []object{}, []object{}
	for _, f := range o.Findings() {
		id := cmp.Or(f.Check, string(f.Kind))
		if !slices.Contains(ids, id) {
			ids, rules = append(ids, id), append(rules, object{"id": id, "shortDescription": object{"text": ruleText(f, id)}})
		}
		result := s.result(f, o.Program)
		result["ruleId"], result["ruleIndex"] = id, slices.Index(ids, id)
		results = append(results, result)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": object{"name": "simrun", "rules": rules}},
			"invocations":        []object{{"commandLine": o.Command, "exitCode": o.Status, "executionSuccessful": o.Run.Length > 0}},
			"originalUriBaseIds": object{rootName: object{"uri": fileURI(strings.TrimSuffix(s.root, "/") + "/")}},
			"results":            results,
		}},
	})
}

func ruleText(f *finding.Finding, id string) string {
	if id == string(f.Kind) {
		return id
	}
	return string(f.Kind) + ": " + id
}

type sarif struct {
	sources *sources
	root    string
}

// checkoutRoot is what CI services count paths from: the repository, or else the working folder.
func checkoutRoot() string {
	working, _ := os.Getwd() // without it, paths stay absolute
	for dir := working; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return working
}

// plainText keeps a name in a message from being read as a link.
func plainText(text string) string { return strings.ReplaceAll(text, "](", "] (") }

func (s sarif) result(f *finding.Finding, program string) object {
	result := object{
		"level":      "error",
		"message":    object{"text": plainText(strings.TrimPrefix(f.Error(), "simrun: "))},
		"properties": object{"kind": f.Kind},
	}
	if f.Kind == finding.Warning {
		result["level"] = "warning"
	}
	var located []object
	for _, side := range f.Sides {
		if p, ok := s.sources.place(side.Where); ok {
			location := s.location(p)
			location["id"], location["message"] = len(located), object{"text": plainText(side.Who + ": " + side.What)}
			located = append(located, location)
		}
	}
	if len(located) == 0 { // services drop a result that has no place
		located = append(located, s.location(place{path: s.sources.find(program)}))
	}
	if result["locations"] = located[:1]; len(located) > 1 {
		result["relatedLocations"] = located[1:]
	}
	return result
}

func (s sarif) location(p place) object {
	artifact := object{"uri": (&url.URL{Path: p.path}).String()}
	if relative, err := filepath.Rel(s.root, p.path); err == nil && filepath.IsLocal(relative) {
		artifact = object{"uri": (&url.URL{Path: relative}).String(), "uriBaseId": rootName}
	} else if filepath.IsAbs(p.path) {
		artifact["uri"] = fileURI(p.path)
	}
	physical := object{"artifactLocation": artifact}
	if p.line > 0 {
		physical["region"] = object{"startLine": p.line}
	}
	return object{"physicalLocation": physical}
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
