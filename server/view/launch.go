package view

import (
	"cmp"
	"strings"

	"sluice/internal/filepattern"
	"sluice/openapi/sluicev1"
	"sluice/scheduler/model"
)

var launchFields = map[string]fill{
	"command":     func(j *Jobs, o *sluicev1.Job) { o.Command = j.launch().Command },
	"container":   func(j *Jobs, o *sluicev1.Job) { o.Container = j.launch().Container },
	"work_dir":    func(j *Jobs, o *sluicev1.Job) { o.WorkDir = j.launch().WorkDir },
	"submit_host": func(j *Jobs, o *sluicev1.Job) { o.SubmitHost = j.launch().SubmitHost },
	"submit_line": func(j *Jobs, o *sluicev1.Job) { o.SubmitLine = j.launch().SubmitLine },
	"stdin":       func(j *Jobs, o *sluicev1.Job) { o.Stdin = j.launch().Stdin },
	"stdout":      func(j *Jobs, o *sluicev1.Job) { o.Stdout = j.launch().Stdout },
	"stderr":      func(j *Jobs, o *sluicev1.Job) { o.Stderr = j.launch().Stderr },
	"mail_user":   func(j *Jobs, o *sluicev1.Job) { o.MailUser = j.launch().MailUser },
	"arguments":   func(j *Jobs, o *sluicev1.Job) { o.Arguments = split(j.launch().Arguments, "\x00") },
	"mail_type":   func(j *Jobs, o *sluicev1.Job) { o.MailType = split(j.launch().MailType, ",") },
	"stdin_path":  func(j *Jobs, o *sluicev1.Job) { o.StdinPath = j.path(cmp.Or(j.launch().Stdin, "/dev/null")) },
	"stdout_path": func(j *Jobs, o *sluicev1.Job) { o.StdoutPath = j.path(j.stdout()) },
	"stderr_path": func(j *Jobs, o *sluicev1.Job) { o.StderrPath = j.path(cmp.Or(j.launch().Stderr, j.stdout())) },
}

// split divides text whose parts are parted, or each ended, by a separator.
func split(text, separator string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, separator), separator)
}

func (j *Jobs) stdout() string {
	return cmp.Or(j.launch().Stdout, filepattern.DefaultOutput(j.job.Array != nil))
}

func (j *Jobs) path(pattern string) string {
	if j.spec.Kind != model.KindBatch {
		return ""
	}
	if j.array().Folded() {
		pattern = strings.ReplaceAll(pattern, "%a", "%%a") // each task will have its own
	}
	values := j.job.FileValues()
	return values.Path(j.launch().WorkDir, pattern)
}

// launch unpacks the job's text when a field first needs it.
func (j *Jobs) launch() *model.LaunchText {
	if j.textOf != j.spec {
		j.textOf, j.text = j.spec, j.spec.Launch.Text()
	}
	return &j.text
}
