package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/goccy/go-json"
	"golang.org/x/sys/unix"

	"sluice/nodeagent/reconcile"
	"sluice/openapi/agentv1"
)

// Entry is a claim, and the shepherd that it was given to.
type Entry struct {
	reconcile.Claim
	Shepherd Shepherd
}

// line is one line of a claim's file. A later line replaces what an earlier one said.
type line struct {
	Claim    *reconcile.Claim `json:"claim,omitempty"`
	Shepherd *Shepherd        `json:"shepherd,omitempty"`
	Result   *agentv1.Result  `json:"result,omitempty"`
}

// ClaimFile is the path of a unit's claim.
type ClaimFile string

// ClaimFile is where the unit's claim is, or would be.
func (s *Spool) ClaimFile(unit reconcile.Unit) ClaimFile {
	return ClaimFile(fmt.Sprintf("%s/claims/%d.%d.%s.%s", s.dir, unit.Key, unit.Attempt, unit.Part, url.PathEscape(unit.Node)))
}

// Create claims a unit. It fails if the unit is already claimed.
func (f ClaimFile) Create(claim reconcile.Claim, shepherd Shepherd) error {
	return f.write(unix.O_CREAT|unix.O_EXCL, line{Claim: &claim, Shepherd: &shepherd})
}

// Reassign names another shepherd, after one was found dead before it had the order.
func (f ClaimFile) Reassign(shepherd Shepherd) error { return f.write(0, line{Shepherd: &shepherd}) }

// Record adds a result.
func (f ClaimFile) Record(result agentv1.Result) error { return f.write(0, line{Result: &result}) }

// write uses the bare system calls: an os.File would add five more to each of them, twice a job.
func (f ClaimFile) write(flags int, l line) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	fd, err := unix.Open(string(f), flags|unix.O_WRONLY|unix.O_APPEND|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return &os.PathError{Op: "open", Path: string(f), Err: err}
	}
	defer unix.Close(fd)
	if n, err := unix.Write(fd, append(text, '\n')); err != nil {
		return &os.PathError{Op: "write", Path: string(f), Err: err}
	} else if n <= len(text) {
		return &os.PathError{Op: "write", Path: string(f), Err: io.ErrShortWrite}
	}
	return nil
}

// Remove deletes the claim, if there is one.
func (f ClaimFile) Remove() error {
	if err := os.Remove(string(f)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Read returns nil where the claim was never written in full, in which case nothing was launched.
func (f ClaimFile) Read() (*Entry, error) {
	text, err := os.ReadFile(string(f))
	if err != nil {
		return nil, err
	}
	var entry *Entry
	for text := range bytes.Lines(text) {
		var l line
		if json.Unmarshal(text, &l) != nil {
			break // cut short by a full disk or a power cut
		}
		if l.Claim != nil {
			entry = &Entry{Claim: *l.Claim}
		}
		if entry != nil && l.Shepherd != nil {
			entry.Shepherd = *l.Shepherd
		}
		if entry != nil && l.Result != nil {
			entry.Result = l.Result
		}
	}
	return entry, nil
}

// Recover lists the claims, and clears away what belonged to shepherds with none open.
func (s *Spool) Recover() ([]Entry, error) {
	files, err := os.ReadDir(filepath.Join(s.dir, "claims"))
	if err != nil {
		return nil, err
	}
	var entries []Entry
	busy := map[string]bool{}
	for _, file := range files {
		claim := ClaimFile(filepath.Join(s.dir, "claims", file.Name()))
		entry, err := claim.Read()
		if err == nil && entry == nil {
			err = claim.Remove()
		}
		if err != nil {
			return nil, err
		}
		if entry != nil {
			entries = append(entries, *entry)
			busy[entry.Shepherd.Name] = busy[entry.Shepherd.Name] || entry.Open()
		}
	}
	shepherds, err := os.ReadDir(filepath.Join(s.dir, "scripts"))
	for _, shepherd := range shepherds {
		if !busy[shepherd.Name()] {
			err = errors.Join(err, s.RemoveShepherd(shepherd.Name()))
		}
	}
	return entries, err
}
