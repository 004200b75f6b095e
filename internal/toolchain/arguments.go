package toolchain

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// An argument is one file or flag for a compiler of the gcc family, with the flag's value if that is a word of its own.
type argument []string

var flagsWithValue = []string{
	"-o", "-x", "-I", "-L", "-l", "-D", "-U", "-J", "-B", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ", "-include", "-imacros", "-isystem",
	"-iquote", "-idirafter", "-isysroot", "--sysroot", "--param", "-target", "-mllvm", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang",
	"-abi", "--abi",
}

// parseArguments looks into response files (@FILE) too.
func parseArguments(words []string) (args []argument) {
	const mostFiles = 1000 // one may name itself
	words = slices.Clone(words)
	for files := 0; len(words) > 0; {
		if name, isList := strings.CutPrefix(words[0], "@"); isList && files < mostFiles {
			if text, err := readRegularFile(name); err == nil { // else the compiler deals with it
				listed, _ := splitWords(text, true) // gcc closes a quote at the end
				words, files = append(listed, words[1:]...), files+1
				continue
			}
		}
		length := 1
		if len(words) > 1 && slices.Contains(flagsWithValue, words[0]) {
			length = 2
		}
		args, words = append(args, words[:length]), words[length:]
	}
	return args
}

// readRegularFile leaves a pipe for the compiler to read.
func readRegularFile(name string) (string, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", os.ErrInvalid
	}
	text, err := os.ReadFile(name)
	return string(text), err
}

// joined gives "-lm" for "-l m" too.
func (a argument) joined() string { return strings.Join(a, "") }

// linksProgram tells whether a compiler would make a program or a shared library. With only flags, as in
// "cc -v", or only headers, it does not.
func linksProgram(args []argument) (links bool) {
	language := "none"
	for _, arg := range args {
		switch word := arg.joined(); {
		case slices.Contains([]string{"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"}, word):
			return false
		case strings.HasPrefix(word, "-x"):
			language = word[len("-x"):]
		case strings.HasPrefix(word, "-l"):
			links = true
		case word != "-" && strings.HasPrefix(word, "-"), strings.HasSuffix(language, "-header"):
		case language != "none" || !slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, extension(word)):
			links = true
		}
	}
	return links
}

// refuseStatic is for the flags of a link, which the linker would fail without saying why.
func refuseStatic(args []argument) error {
	for _, arg := range args {
		if flag := arg.joined(); flag == "-static" || flag == "--static" || flag == "-static-pie" {
			return fmt.Errorf("cannot link with %s, since simrun's libraries exist only as shared ones\n"+
				"  Leave it out. To link other libraries statically, use -Wl,-Bstatic -lNAME -Wl,-Bdynamic, -static-libgcc and the like", flag)
		}
	}
	return nil
}
