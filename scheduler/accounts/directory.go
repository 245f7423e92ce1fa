// Package accounts is the directory of clusters, accounts, users, associations and QOS.
//
// A Directory never changes. An Edit works on a copy, checks that its actor may make each change and
// grants no more than they hold, and yields the records to store with an audit of them. An edit that
// fails is dropped whole.
package accounts

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"sluice/internal/memo"
	"sluice/scheduler/model"
)

// The names that every directory has.
const (
	Root      = "root" // an account, and a user
	NormalQOS = "normal"
)

// Account is a name that jobs are charged to. Its place in the tree belongs to its association.
type Account struct {
	Name         string   `json:"name"`
	Description  string   `json:"description,omitempty"`
	Organization string   `json:"organization,omitempty"`
	Coordinators []string `json:"coordinators,omitempty"`
}

// User is a login name known to accounting.
type User struct {
	Name           string     `json:"name"`
	DefaultAccount string     `json:"default_account,omitempty"`
	Role           model.Role `json:"role,omitempty"`
	WCKeys         []string   `json:"wckeys,omitempty"`
	DefaultWCKey   string     `json:"default_wckey,omitempty"`
}

// Directory is all that accounting knows, apart from jobs and usage.
type Directory struct {
	// Cluster is the one whose jobs are scheduled here. The associations of others are only kept.
	Cluster string
	// Own is its place in a federation.
	Own Member

	federations *btree.Map[string, *Federation]
	members     *btree.Map[string, *Member]
	accounts    *btree.Map[string, *Account]
	users       *btree.Map[string, *User]
	qos         *btree.Map[string, *QOS]
	// associations is by Key.byAccount, and memberships has those of users again, by Key.byUser.
	associations, memberships *btree.Map[string, *Association]
	serials                   serials

	// inForce is nil while the directory is being edited.
	inForce *memo.Table[*Association, InForce]
}

// serials are the last numbers given out.
type serials struct {
	Association uint32 `json:"association"`
	QOS         uint32 `json:"qos"`
	Transaction int64  `json:"transaction"`
}

// Account finds an account, or returns nil.
func (d *Directory) Account(name string) *Account { return lookUp(d.accounts, name) }

// User finds a user, or returns nil.
func (d *Directory) User(name string) *User { return lookUp(d.users, name) }

// QOS finds a QOS, or returns nil.
func (d *Directory) QOS(name string) *QOS { return lookUp(d.qos, name) }

// Association finds an association, or returns nil.
func (d *Directory) Association(key Key) *Association { return lookUp(d.associations, key.byAccount()) }

// Accounts yields the accounts by name.
func (d *Directory) Accounts() iter.Seq[*Account] { return within(d.accounts, "") }

// Users yields the users by name.
func (d *Directory) Users() iter.Seq[*User] { return within(d.users, "") }

// AllQOS returns the QOS in the order of their creation.
func (d *Directory) AllQOS() []*QOS {
	return slices.SortedFunc(within(d.qos, ""), func(a, b *QOS) int { return cmp.Compare(a.ID, b.ID) })
}

// Clusters returns the clusters' names in order. A cluster exists while it has a root association.
func (d *Directory) Clusters() []string {
	var names []string
	for a := range d.OfAccount(Root) {
		if a.User == "" {
			names = append(names, a.Cluster)
		}
	}
	return names
}

// OfAccount yields an account's own associations and those of its users.
func (d *Directory) OfAccount(account string) iter.Seq[*Association] {
	return within(d.associations, account+separator)
}

// OfUser yields a user's associations.
func (d *Directory) OfUser(user string) iter.Seq[*Association] {
	return within(d.memberships, user+separator)
}

// Role is the admin level of a login name.
func (d *Directory) Role(user string) model.Role {
	if u := d.User(user); u != nil {
		return u.Role
	}
	return model.RoleUser
}

// Coordinators returns who coordinates an account of this cluster, or one above it.
func (d *Directory) Coordinators(account string) []string {
	var names []string
	if own := d.Account(account); own != nil {
		names = slices.Clone(own.Coordinators)
	}
	for a := range d.Lineage(d.Association(Key{Cluster: d.Cluster, Account: account})) {
		names = append(names, d.Account(a.Account).Coordinators...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Coordinates reports that a user manages the account's users and jobs.
func (d *Directory) Coordinates(user, account string) bool {
	return slices.Contains(d.Coordinators(account), user)
}

func lookUp[V any](m *btree.Map[string, *V], key string) *V {
	value, _ := m.Get(key)
	return value
}

func within[V any](m *btree.Map[string, V], prefix string) iter.Seq[V] {
	return func(yield func(V) bool) {
		m.Ascend(prefix, func(key string, value V) bool { return strings.HasPrefix(key, prefix) && yield(value) })
	}
}
