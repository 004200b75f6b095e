package hipcc

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// What becomes of nvcc's flags. Each is listed by all its names, without their dashes.
var (
	// These choose or tune a GPU, or the steps that make code for one.
	nvccDropped = strings.Fields(`lineinfo generate-line-info G device-debug use_fast_math expt-relaxed-constexpr expt-extended-lambda
		extended-lambda forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts m64 keep save-temps dlto
		dlink-time-opt restrict res-usage resource-usage src-in-ptx source-in-ptx Wno-deprecated-gpu-targets allow-unsupported-compiler
		extra-device-vectorization display-error-number err-no Wext-lambda-captures-this no-compress use-local-env v verbose`)
	nvccDroppedWithValue = strings.Fields(`gencode generate-code arch gpu-architecture code gpu-code ccbin compiler-bindir
		Xptxas ptxas-options Xnvlink nvlink-options Xcudafe Xfatbin maxrregcount t threads cudart cudadevrt
		keep-dir ftz prec-div prec-sqrt fmad diag-suppress diag-warn diag-error Werror machine split-compile dopt
		static-global-template-stub compress-mode`)
	nvccRenamed = map[string]string{
		"dw": "-c", "device-w": "-c", "compile": "-c", "preprocess": "-E", "debug": "-g", "shared": "-shared",
		"generate-dependencies": "-M", "generate-dependencies-with-compile": "-MD", "disable-warnings": "-w", "lib": emitArchive,
	}
	// nvccLists take values with commas between them. Each value follows this text.
	nvccLists = map[string]string{
		"Xcompiler": "", "compiler-options": "", "Xlinker": "-Wl,", "linker-options": "-Wl,", "I": "-I", "include-path": "-I", "L": "-L",
		"library-path": "-L", "l": "-l", "library": "-l", "isystem": "-isystem", "system-include": "-isystem",
		"include": "-include", "pre-include": "-include", "optf": "@", "options-file": "@",
	}
	nvccValues = map[string]string{
		"std": "-std=", "o": "-o", "output-file": "-o", "optimize": "-O", "D": "-D", "define-macro": "-D", "U": "-U", "undefine-macro": "-U",
		"MF": "-MF", "MT": "-MT", "x": "-x", "default-stream": "", "rdc": "", "relocatable-device-code": "",
	}
	nvccRefused = []string{"ptx", "cubin", "fatbin", "optix-ir", "ltoir", "cuda", "run", "dryrun"}
)

// MarkCUDA makes a source CUDA, whatever its name.
const MarkCUDA = "-D__CUDACC__"

// MarkRelocatable lets the device code of one file name the variables of another.
const MarkRelocatable = "-D__CUDACC_RDC__"

// FromNVCC turns nvcc's command line into that of hipcc. read gives the words of a file of options.
func FromNVCC(args []string, read func(name string) ([]string, error)) (out []string, err error) {
	const mostFiles = 100 // one may name itself
	linksDevice := false
	for files := 0; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		listPrefix, isList := nvccLists[name]
		valuePrefix, isValue := nvccValues[name]
		if !strings.HasPrefix(arg, "-") {
			out = append(out, arg)
			continue
		}
		if !hasValue && (isList || isValue || slices.Contains(nvccDroppedWithValue, name)) {
			if len(args) == 0 {
				return nil, fmt.Errorf("nvcc's %s needs a value", arg)
			}
			value, args = args[0], args[1:]
		}
		switch {
		case slices.Contains(nvccRefused, name):
			return nil, fmt.Errorf("simrun nvcc has no %s, since it makes no code for a GPU", arg)
		case slices.Contains(nvccDropped, name), slices.Contains(nvccDroppedWithValue, name), isThreadCount(name):
		case name == "dlink" || name == "device-link":
			linksDevice = true
		case name == "dc" || name == "device-c":
			out = append(out, MarkRelocatable, "-c")
		case (name == "rdc" || name == "relocatable-device-code") && value == "true":
			out = append(out, MarkRelocatable)
		case nvccRenamed[name] != "":
			out = append(out, nvccRenamed[name])
		case listPrefix == "@":
			listed, err := read(value)
			if files++; err != nil || files > mostFiles {
				return nil, fmt.Errorf("cannot read the options in %s, or it names itself", value)
			}
			args = append(listed, args...)
		case isList:
			out = append(out, splitList(listPrefix, value)...)
		case name == "default-stream" && value == "per-thread":
			out = append(out, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1")
		case name == "x" && value == "cu":
			out = append(out, MarkCUDA, "-xc++")
		case isValue && valuePrefix != "":
			out = append(out, valuePrefix+value)
		case !isValue:
			out = append(out, arg)
		}
	}
	if linksDevice {
		return emptyObject(out), nil
	}
	return out, nil
}

func isThreadCount(name string) bool {
	return len(name) > 1 && name[0] == 't' && strings.Trim(name[1:], "0123456789") == ""
}

// splitList leaves the commas of -Wl, and those after a backslash. Words for the compiler or the linker may also have spaces between them.
func splitList(prefix, list string) (words []string) {
	const keptComma = "\x00"
	parts := []string{list}
	if prefix == "" || prefix == "-Wl," {
		parts = strings.Fields(strings.ReplaceAll(strings.ReplaceAll(list, `\,`, keptComma), `"`, ""))
	}
	for _, part := range parts {
		if strings.HasPrefix(part, "-Wl,") {
			part = strings.ReplaceAll(part, ",", keptComma)
		}
		for word := range strings.FieldsFuncSeq(part, func(c rune) bool { return c == ',' }) {
			words = append(words, prefix+strings.ReplaceAll(word, keptComma, ","))
		}
	}
	return words
}

// emptyObject stands for the link of device code, which here is the host's and is linked with it.
func emptyObject(args []string) []string {
	output := "-oa_dlink.o"
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-o") }); i >= 0 {
		output = args[i]
	}
	return []string{"-c", "-xc", os.DevNull, output}
}
