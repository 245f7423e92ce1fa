package sbatch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"sluice/internal/cli"
	"sluice/internal/jobopts"
)

const wrapper = "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n"

func newParser(call *cli.Call) *jobopts.Parser {
	parser := jobopts.NewParser(jobopts.Sbatch)
	parser.ReadFile = func(name string) ([]byte, error) { return readFile(name, jobopts.MaxScript) }
	table := &parser.Table
	table.Usage = "[OPTION]... [: OPTION...]... [SCRIPT [ARGUMENT]...]"
	table.About = "Submit a batch script, from a file or from standard input."
	table.Notes = "Options may also stand on #SBATCH lines before the script's first command. A variable replaces\n" +
		"such a line, and the command line replaces both. A lone colon, or an #SBATCH hetjob line, starts\n" +
		"the next component of a heterogeneous job."
	table.Options = append(table.Options, call.StandardOptions(table)...)
	return parser
}

// readJob gathers the whole request.
func readJob(call *cli.Call) (*jobopts.Options, error) {
	parser := newParser(call)
	line, err := parser.Scan(call.Args)
	if err != nil {
		return nil, usageError{err}
	}
	// The command line is read alone first: it may ask for help, or say that there is no script to wait for.
	typed, _, err := parser.Read(jobopts.Sources{Line: line}, time.Now())
	if err != nil {
		return nil, usageError{err}
	}
	source, err := findScript(call, typed, line.Operands)
	if err != nil {
		return nil, err
	}
	script, warnings, err := jobopts.CleanScript(source.content)
	if err != nil {
		return nil, err
	}
	sources := jobopts.Sources{Environment: jobopts.Scrub(os.Environ()), Line: line}
	if !source.wrapped {
		sources.Script = script
	}
	components, more, err := parser.Read(sources, time.Now())
	if err != nil {
		return nil, usageError{err}
	}
	warn(call, append(warnings, more...))
	job := jobopts.Join(components)
	if job.Wrap != nil && !source.wrapped {
		return nil, errors.New("--wrap belongs on the command line, not in a script")
	}
	job.ScriptBase64, job.IgnoreDirectives = script, true
	job.Name, job.Command, job.Arguments = cmp.Or(job.Name, source.name), source.path, source.arguments
	if err := describeOrigin(job, call); err != nil {
		return nil, err
	}
	return job, passEnvironment(job, call, sources.Environment)
}

type scriptSource struct {
	content    []byte
	name, path string
	arguments  []string
	wrapped    bool
}

func findScript(call *cli.Call, typed []jobopts.Options, operands []string) (scriptSource, error) {
	options := jobopts.Join(typed)
	switch {
	case options.Wrap != nil && len(operands) > 0:
		return scriptSource{}, fmt.Errorf("--wrap takes no script or arguments, but %q follows it; quote the whole command", operands[0])
	case options.Wrap != nil:
		return scriptSource{content: []byte(wrapper + *options.Wrap + "\n"), name: "wrap", wrapped: true}, nil
	case len(operands) == 0:
		content, err := readAtMost(call.Stdin, jobopts.MaxScript)
		return scriptSource{content: content, name: "sbatch"}, err
	}
	name := operands[0]
	path, content, err := searchScript(name, options.WorkDir)
	if err != nil {
		return scriptSource{}, fmt.Errorf("Unable to open file %s: %w", name, cmp.Or(errors.Unwrap(err), err)) //nolint:staticcheck // Slurm's phrase
	}
	path, err = filepath.Abs(path)
	return scriptSource{content: content, name: filepath.Base(name), path: path, arguments: operands[1:]}, err
}

// searchScript looks in this folder, then in the job's, and for a bare name along PATH.
func searchScript(name, workDir string) (path string, content []byte, err error) {
	candidates := []string{name}
	if workDir != "" && !filepath.IsAbs(name) {
		candidates = append(candidates, filepath.Join(workDir, name))
	}
	if !strings.Contains(name, "/") {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	var firstErr error
	for _, path := range candidates {
		if content, err = readFile(path, jobopts.MaxScript); err == nil {
			return path, content, nil
		}
		if firstErr = cmp.Or(firstErr, err); !errors.Is(firstErr, fs.ErrNotExist) {
			break
		}
	}
	return "", nil, firstErr
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAtMost(file, limit)
}

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("the input is over the limit of %d bytes", limit)
	}
	return content, err
}

func describeOrigin(job *jobopts.Options, call *cli.Call) (err error) {
	// Not os.Getwd, whose answer may pass through links that exist only on this host.
	if job.SubmitDir, err = syscall.Getwd(); err != nil {
		return fmt.Errorf("finding the current folder: %w", err)
	}
	if job.SubmitHost, err = os.Hostname(); err != nil {
		return err
	}
	// JSON would replace the bad bytes, and the job would then use another file or argument than was meant.
	for _, text := range append([]string{job.SubmitDir, job.WorkDir, job.Stdin, job.Stdout, job.Stderr}, job.Arguments...) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8, as paths and arguments must be; pass it in a variable", text)
		}
	}
	line := strings.Join(append([]string{call.Name}, call.Args...), " ")
	job.SubmitLine = strings.ToValidUTF8(line[:min(len(line), jobopts.MaxText)], "?")

	mask := syscall.Umask(0)
	syscall.Umask(mask)
	if text := os.Getenv("SLURM_UMASK"); text != "" {
		chosen, err := strconv.ParseUint(text, 8, 9)
		if err != nil {
			return fmt.Errorf("SLURM_UMASK=%s is not an octal mask such as 0027", text)
		}
		mask = int(chosen)
	}
	job.Umask = new(int32(mask))
	return nil
}

func passEnvironment(job *jobopts.Options, call *cli.Call, environment []string) error {
	var fromFile []string
	if job.ExportFile != "" {
		var err error
		if fromFile, err = readExportFile(job.ExportFile); err != nil {
			return fmt.Errorf("--export-file: %w", err)
		}
		job.Export = cmp.Or(job.Export, "NIL")
	}
	exported := jobopts.Export(job.Export, environment)
	warn(call, exported.Warnings)
	if exported.Login {
		job.LoginEnvironment = new(true)
	}
	job.EnvironmentBase64 = jobopts.JoinEnded(jobopts.Overlay(exported.Environment, fromFile))
	return nil
}

func readExportFile(name string) ([]string, error) {
	var content []byte
	descriptor, err := strconv.ParseUint(name, 10, 31)
	switch {
	case err != nil:
		content, err = readFile(name, jobopts.MaxEnvironment)
	case descriptor <= 2:
		return nil, fmt.Errorf("descriptor %d is a standard stream; use 3 or above", descriptor)
	default:
		content, err = readAtMost(os.NewFile(uintptr(descriptor), "descriptor "+name), jobopts.MaxEnvironment)
	}
	if err != nil {
		return nil, err
	}
	return jobopts.SplitEnvironment(content)
}
