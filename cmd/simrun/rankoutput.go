package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func init() { flagGroups = append(flagGroups, rankOutputFlags) }

func rankOutputFlags(flags *flag.FlagSet, v *invocation) {
	flags.BoolVar(&v.spec.Brief, "brief", false, "show rank 0's output, and then only that of ranks that fail or are named in a finding")
	flags.Func("output-filename", "copy each rank's output to `FOLDER`/1/rank.N/stdout and stderr", func(text string) error {
		return v.copyOutput(text, inFolders(strconv.Itoa))
	})
	flags.Func("output-directory", "", func(text string) error { return v.copyOutput(text, inFolders(jobName)) })
	flags.Func("output", "", func(list string) error {
		for directive := range strings.SplitSeq(list, ",") {
			if err := v.outputDirective(flags, directive); err != nil {
				return err
			}
		}
		return nil
	})
}

// outputDirective takes one item of Open MPI 5's --output.
func (v *invocation) outputDirective(flags *flag.FlagSet, directive string) error {
	name, path, _ := strings.Cut(directive, "=")
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	switch name {
	case "dir", "directory":
		return v.copyOutput(path, inFolders(jobName))
	case "file", "filename":
		return v.copyOutput(path, func(base string, job int, rank, stream string) string {
			return fmt.Sprintf("%s.%s.%s.%s", base, jobName(job), rank, strings.TrimPrefix(stream, "std"))
		})
	case "tag":
		return flags.Set("tag-output", "true")
	case "rank":
		v.spec.Label = func(rank int, stream string) string { return fmt.Sprintf("[%d]<%s>: ", rank, stream) }
	case "merge", "merge-stderr-to-stdout":
		v.mergesOutput = true
	default:
		return fmt.Errorf("%q is not one of dir=FOLDER, file=NAME, tag, rank and merge", directive)
	}
	return nil
}

// A layout names the file of one stream. Jobs count from 1, and the job 0 is left out of the name.
type layout func(base string, job int, rank, stream string) string

func inFolders(name func(job int) string) layout {
	return func(base string, job int, rank, stream string) string {
		if job != 0 {
			base = filepath.Join(base, name(job))
		}
		return filepath.Join(base, "rank."+rank, stream)
	}
}

// jobName is as in Open MPI 5, since scripts look for it.
func jobName(job int) string {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	return fmt.Sprintf("prterun-%s-%d@%d", host, os.Getpid(), max(job, 1))
}

// copyOutput takes a path, after which a colon may begin a list of Open MPI's qualifiers.
func (v *invocation) copyOutput(text string, name layout) error {
	base, qualifiers, _ := strings.Cut(text, ":")
	if base == "" {
		return errors.New("give the path that the ranks' files begin with")
	}
	namesJob := true
	for _, qualifier := range strings.FieldsFunc(strings.ToLower(qualifiers), func(r rune) bool { return r == ',' || r == ':' }) {
		switch qualifier {
		case "copy", "nocopy":
			v.spec.OnlyCopies = qualifier == "nocopy"
		case "nojobid":
			namesJob = false
		case "raw":
		default:
			return fmt.Errorf("%q is not one of the qualifiers copy, nocopy, nojobid and raw", qualifier)
		}
	}
	v.spec.CopyTo = func(world, rank, size int, stream string) string {
		if v.mergesOutput {
			stream = "stdout"
		}
		if namesJob || world > 0 {
			world++
		}
		return name(base, world, fmt.Sprintf("%0*d", len(strconv.Itoa(size)), rank), stream)
	}
	return nil
}
