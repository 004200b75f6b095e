package toolchain

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	installJDK  = "a JDK, version 17 or later (on Debian and Ubuntu: apt install default-jdk-headless)"
	javaSources = "internal/face/java/mpi"
	javaArchive = "lib/mpi.jar"
)

var (
	javaCompiler = NewTool(Tool{What: "a Java compiler", Names: []string{"javac"}, Variable: "SIMRUN_JAVAC", Install: installJDK})
	javaCommand  = NewTool(Tool{What: "Java", Names: []string{"java"}, Variable: "SIMRUN_JAVA", Install: installJDK})
)

// javaClasses is package mpi. It stands apart from the C below it, so that compiling needs no gcc.
var javaClasses = &Library{
	Name:   "jar",
	Inputs: []string{"internal/toolchain/java.go", javaSources},
	Tools:  []*Tool{javaCompiler},
	Build:  buildJavaClasses,
}

var javaLibrary = &Library{
	Name:    "jni",
	Inputs:  []string{"internal/toolchain/java.go", "internal/face/core/c/core.h", "internal/face/core/c/layouts/core.h", "internal/face/java/c", "internal/face/core/places"},
	Needs:   []*Library{mpiLibrary},
	Tools:   []*Tool{javaCompiler},
	Sonames: []string{"libsimrun_java.so"},
	Build:   buildJavaLibrary,
}

func init() {
	RegisterLibrary(javaClasses)
	RegisterLibrary(javaLibrary)
	RegisterLanguage(&Language{Extensions: []string{".java"}, With: []string{".java"}, Build: buildJava})
	RegisterDriver(&Driver{Name: "javac", Wrappers: []string{"mpijavac"}, Compiler: javaCompiler, Bare: true, Flags: javacFlags, Run: runJavac})
	RegisterAdapter(adaptJava)
}

// briefJavac suits a compiler that runs for a second or two.
var briefJavac = []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData", "-proc:none", "-encoding", "UTF-8"}

func buildJavaClasses(b *Build) error {
	// The newer way to join strings costs each rank tens of milliseconds at its first use.
	flags := []string{"-source", "17", "-target", "17", "-XDstringConcat=inline", "-classpath", "classes", "-d", "classes"}
	if err := b.Run(javaCompiler.Command(slices.Concat(briefJavac, flags, b.inputs.within(javaSources))...)); err != nil {
		return err
	}
	var jar bytes.Buffer
	writer := zip.NewWriter(&jar)
	if err := errors.Join(writer.AddFS(os.DirFS(filepath.Join(b.Dir, "classes"))), writer.Close()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.Out, javaArchive), jar.Bytes(), 0o644)
}

func buildJavaLibrary(b *Build) error {
	// The compiler on the path may be a script, so it is asked where it lives.
	settings, err := javaCompiler.Command("-J-XshowSettings:properties", "-version").CombinedOutput()
	home := regexp.MustCompile(`java\.home = (.+)`).FindSubmatch(settings)
	if home == nil {
		return fmt.Errorf("cannot find the JDK's headers: javac: %v\n%s", err, settings)
	}
	include, withHeaders := filepath.Join(string(home[1]), "include"), *b.Library
	withHeaders.Flags.Compile = []string{"-isystem", include, "-isystem", filepath.Join(include, "linux")}
	b.Library = &withHeaders
	return b.everySoname()
}

// classPath puts package mpi before the user's classes.
func (k *Kit) classPath(users string) string { return k.File(javaArchive) + ":" + users }

func defaultClassPath() string { return cmp.Or(os.Getenv("CLASSPATH"), ".") }

func javacFlags(k *Kit) (Flags, error) {
	err := k.Need(javaClasses)
	return Flags{Compile: []string{"-classpath", k.classPath(defaultClassPath())}}, err
}

// runJavac extends the user's own class path, if there is one, since javac heeds only the last.
func runJavac(k *Kit, flags Flags, args []string) error {
	args = slices.Clone(args)
	for i, arg := range args {
		if path, joined := strings.CutPrefix(arg, "--class-path="); joined {
			args[i] = "--class-path=" + k.classPath(path)
		} else if i > 0 && slices.Contains([]string{"-cp", "-classpath", "--class-path"}, args[i-1]) {
			args[i] = k.classPath(arg)
		}
	}
	return RunAttached(javaCompiler.Command(slices.Concat(flags.Compile, args)...))
}

func buildJava(c *Compilation) error {
	if err := c.Kit.Need(javaClasses); err != nil {
		return err
	}
	text, err := os.ReadFile(c.Sources[0])
	if err != nil {
		return err
	}
	main, root := mainClass(c.Sources[0], string(text))
	flags := []string{"-g", "-classpath", c.Kit.classPath(defaultClassPath()), "-sourcepath", root, "-d", c.Dir}
	if err := c.Run(c.Command(javaCompiler, slices.Concat(briefJavac, flags, c.Sources)...)); err != nil {
		return err
	}
	c.DependOnEmbedded(faces + "java")
	c.DependOnEmbedded(faces + "mpi/api")
	java := c.Command(javaCommand)
	// Ranks share the cores, so a collector with threads of its own only costs memory and time.
	c.Program.Args = []string{"java", "-XX:+UseSerialGC", "-classpath", c.Dir + ":" + defaultClassPath(), main}
	c.Program.Env = []string{"SIMRUN_JAVA_SOURCES=" + root}
	c.Program.Use(javaClasses, javaLibrary)
	c.Program.Path, err = filepath.Abs(java.Path)
	return cmp.Or(java.Err, err, dependOnCompiledSources(c, root))
}

// mainClass names the class to run, which is that of the file's name or else its first, and the folder
// in which its package starts.
func mainClass(source, text string) (class, root string) {
	code := regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"`).ReplaceAllString(text, " ")
	class, root = strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)), filepath.Dir(source)
	var declared []string
	for _, match := range regexp.MustCompile(`\b(?:class|interface|enum|record)\s+([\pL\pN_$]+)`).FindAllStringSubmatch(code, -1) {
		declared = append(declared, match[1])
	}
	if len(declared) > 0 && !slices.Contains(declared, class) {
		class = declared[0]
	}
	if match := regexp.MustCompile(`\bpackage\s+([^\s;]+)`).FindStringSubmatch(code); match != nil {
		class, root = match[1]+"."+class, strings.TrimSuffix(root, "/"+strings.ReplaceAll(match[1], ".", "/"))
	}
	return class, root
}

// dependOnCompiledSources notes the sources that javac found by itself.
func dependOnCompiledSources(c *Compilation, root string) error {
	return fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if source := filepath.Join(root, strings.TrimSuffix(name, ".class")+".java"); fileStamp(source) != "" {
			c.Depend(source)
		}
		return err
	})
}

// adaptJava gives package mpi to a JVM that the command starts, itself or through a program such as time.
func adaptJava(k *Kit, p *Program) error {
	at := 0
	if !slices.Contains(p.Libraries, javaLibrary.Name) {
		at = slices.IndexFunc(p.Args, isJava)
		if at < 0 || p.Linked {
			return nil
		}
	}
	if err := k.Need(javaClasses); err != nil {
		return err
	}
	p.Use(javaLibrary)
	// The compiler behind "java Prog.java" does not search the boot path.
	p.setDefault("CLASSPATH", ".")
	p.PrependPath("CLASSPATH", k.File(javaArchive))
	// The boot path also serves -jar, and comes before any other mpi.jar. A rank that is killed would
	// leave its performance data in /tmp.
	p.Args = slices.Insert(p.Args, at+1, "-Xbootclasspath/a:"+k.File(javaArchive), "-XX:-UsePerfData")
	return nil
}

func isJava(word string) bool {
	if filepath.Base(word) != "java" {
		return false
	}
	_, err := findExecutable(word)
	return err == nil
}
