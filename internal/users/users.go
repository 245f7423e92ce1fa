// Package users resolves the system's users through getent, since a static binary cannot see LDAP or SSSD.
//
// Answers are cached. While the directory fails, the last answer stands.
package users

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// User is an account of the system. It is shared, so nobody may change it.
type User struct {
	Name  string
	UID   uint32
	GID   uint32
	Group string // the name of GID, or its number where it has none
	Home  string
	Shell string
	// GroupIDs is all the user's groups, the primary first. Groups is their names, in the same order.
	GroupIDs []uint32
	Groups   []string
}

// ErrUnknown is wrapped by the error for a user that does not exist.
var ErrUnknown = errors.New("is not known on this host")

const (
	cacheSize   = 1 << 16
	keepKnown   = time.Minute
	keepUnknown = time.Second // short, so that a new user works at once
	maxNameSize = 256
)

// key is a name or, where that is empty, a uid.
type key struct {
	name string
	uid  uint32
}

func (k key) String() string {
	if k.name == "" {
		return strconv.FormatUint(uint64(k.uid), 10)
	}
	return k.name
}

type answer struct {
	user  *User
	err   error
	until time.Time
}

var (
	lookups singleflight.Group
	cache   = sync.OnceValue(func() *lru.Cache[key, answer] {
		answers, _ := lru.New[key, answer](cacheSize) // fails only for a size below 1
		return answers
	})
)

// ByName finds a user. A number is not a name.
func ByName(ctx context.Context, name string) (*User, error) {
	if name == "" || len(name) > maxNameSize {
		return nil, fmt.Errorf("user %.64q %w", name, ErrUnknown)
	}
	return find(ctx, key{name: name})
}

// ByID finds a user.
func ByID(ctx context.Context, uid uint32) (*User, error) { return find(ctx, key{uid: uid}) }

// Forget drops every cached answer.
func Forget() { cache().Purge() }

func find(ctx context.Context, k key) (*User, error) {
	last, _ := cache().Get(k)
	if time.Now().Before(last.until) {
		return last.user, last.err
	}
	fresh := lookups.DoChan(fmt.Sprint(k.name, ":", k.uid), func() (any, error) { return refresh(k, last), nil })
	select {
	case result := <-fresh:
		found := result.Val.(answer)
		return found.user, found.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func refresh(k key, last answer) answer {
	user, err := lookUp(k)
	found := answer{user, err, time.Now().Add(keepUnknown)}
	switch {
	case err == nil:
		found.until = time.Now().Add(keepKnown)
	case !errors.Is(err, ErrUnknown) && last.user != nil:
		found.user, found.err = last.user, nil
	}
	cache().Add(k, found)
	return found
}
