// Package triggers runs the programs of the triggers that have fired, each as the user who set it.
// A firing is stored until its program has ended, so one that a stop of the controller cuts short runs again.
package triggers

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path"
	"syscall"
	"time"

	"sluice/internal/jobopts"
	"sluice/internal/users"
	"sluice/scheduler"
	"sluice/scheduler/model"
	"sluice/server/control"
	"sluice/server/outbox"
)

const (
	timeout     = 5 * time.Minute
	mostProgram = 4096
)

// Command cuts a trigger's program into its path and arguments.
func Command(program string) ([]string, error) {
	words, err := jobopts.SplitWords(program)
	switch {
	case len(program) > mostProgram:
		return nil, model.Refuse(model.TooLarge, "the program is %d bytes, over the limit of %d", len(program), mostProgram)
	case err != nil:
		return nil, model.Refuse(model.InvalidRequest, "the program %.200q: %v", program, err)
	case len(words) == 0 || !path.IsAbs(words[0]):
		return nil, model.Refuse(model.InvalidRequest, "the program %.200q does not begin with an absolute path", program)
	}
	return words, nil
}

// CheckUser refuses a user whose programs this process could only run with rights that are not theirs.
func CheckUser(user model.User) error {
	if own := os.Geteuid(); own != 0 && user.UID != 0 && int(user.UID) != own {
		return model.Refuse(model.AccessDenied, "the controller does not run as root, so it cannot run a program as %s", user.Name)
	}
	return nil
}

type runner struct {
	controller  *control.Controller
	box         *outbox.Outbox
	environment []string
}

// Run runs programs until ctx ends. They get the environment given, which should lead them to this cluster.
// They have an outbox of their own, so that slow ones keep no mail waiting.
func Run(ctx context.Context, controller *control.Controller, environment []string) {
	r := &runner{controller, outbox.New(), environment}
	first := true
	controller.Subscribe(func(batch control.Committed) {
		if first {
			first = false
			for _, body := range batch.Snapshot.Records(scheduler.FiringRecord) {
				go r.fire(ctx, body)
			}
			return
		}
		for _, record := range batch.Changes.Records {
			if record.Kind == scheduler.FiringRecord && record.Body != nil {
				go r.fire(ctx, record.Body) // looking a user up can take long
			}
		}
	})
	r.box.Run(ctx)
}

func (r *runner) fire(ctx context.Context, body []byte) {
	var firing model.Firing
	done := func(err error) {
		if err != nil && ctx.Err() == nil {
			slog.Warn("a trigger's program failed", "trigger", firing.Trigger, "error", err)
		}
		outbox.Persist(ctx, func() error {
			return r.controller.Do(ctx, func(core *scheduler.Core) error {
				core.EndFiring(firing.Trigger)
				return nil
			})
		})
	}
	program := outbox.Program{Timeout: timeout, Done: done}
	err := json.Unmarshal(body, &firing)
	if err == nil {
		err = r.describe(ctx, &program, &firing)
	}
	if err == nil {
		err = r.box.Add(program)
	}
	if err != nil {
		done(err)
	}
}

func (r *runner) describe(ctx context.Context, program *outbox.Program, firing *model.Firing) error {
	words, err := Command(firing.Program)
	if err != nil {
		return err
	}
	if program.Path, program.Args = words[0], words[1:]; firing.Subject != "" {
		program.Args = append(program.Args, firing.Subject)
	}
	user, err := users.ByID(ctx, firing.User.UID)
	if err != nil {
		return fmt.Errorf("looking up its user: %w", err)
	}
	program.Env = append([]string{"HOME=" + user.Home, "LOGNAME=" + user.Name, "USER=" + user.Name}, r.environment...)
	if os.Geteuid() == 0 {
		program.As = &syscall.Credential{Uid: user.UID, Gid: user.GID, Groups: user.GroupIDs}
	}
	return CheckUser(firing.User)
}
