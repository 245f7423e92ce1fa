package users

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	getentTimeout = 10 * time.Second
	exitNotFound  = 2
)

// slots bounds the processes that requests with made-up names can cause.
var slots = make(chan struct{}, 8)

// getent returns the entries found, which are fewer than the keys where some are unknown.
func getent(database string, keys ...string) (string, error) {
	slots <- struct{}{}
	defer func() { <-slots }()
	ctx, cancel := context.WithTimeout(context.Background(), getentTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "getent", append([]string{"--", database}, keys...)...)
	text, err := command.Output()
	if err != nil && command.ProcessState.ExitCode() != exitNotFound {
		return "", fmt.Errorf("getent %s: %w", database, err)
	}
	return string(text), nil
}

func lookUp(k key) (*User, error) {
	unknown := fmt.Errorf("user %q %w", k, ErrUnknown)
	if strings.ContainsRune(k.name, 0) {
		return nil, unknown
	}
	line, err := getent("passwd", k.String())
	if err != nil {
		return nil, err
	}
	fields := strings.Split(strings.TrimSpace(line), ":")
	// getent takes a key of digits for a uid, which would let the name "0" stand for root.
	if len(fields) < 7 || k.name != "" && !strings.EqualFold(fields[0], k.name) {
		return nil, unknown
	}
	uid, uidErr := parseID(fields[2])
	gid, gidErr := parseID(fields[3])
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, fmt.Errorf("the entry of user %q: %w", k, err)
	}
	user := &User{Name: fields[0], UID: uid, GID: gid, Home: fields[len(fields)-2], Shell: fields[len(fields)-1]}
	if err := addGroups(user); err != nil {
		return nil, err
	}
	return user, nil
}

func addGroups(user *User) error {
	line, err := getent("initgroups", user.Name)
	if err != nil {
		return err
	}
	user.GroupIDs = []uint32{user.GID}
	user.Groups = []string{strconv.FormatUint(uint64(user.GID), 10)}
	for number := range strings.FieldsSeq(strings.TrimPrefix(line, user.Name)) {
		gid, err := parseID(number)
		if err != nil {
			return fmt.Errorf("the groups of user %q: %w", user.Name, err)
		}
		if !slices.Contains(user.GroupIDs, gid) {
			user.GroupIDs, user.Groups = append(user.GroupIDs, gid), append(user.Groups, number)
		}
	}
	entries, err := getent("group", user.Groups...)
	if err != nil {
		return err
	}
	for entry := range strings.Lines(entries) {
		if fields := strings.SplitN(entry, ":", 4); len(fields) == 4 {
			if at := slices.Index(user.Groups, fields[2]); at >= 0 {
				user.Groups[at] = fields[0]
			}
		}
	}
	user.Group = user.Groups[0]
	return nil
}

func parseID(text string) (uint32, error) {
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err
}
