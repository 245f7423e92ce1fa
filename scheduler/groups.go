package scheduler

import (
	"encoding/json"
	"slices"

	"sluice/scheduler/model"
)

// groupsRecord has the groups that a user was in at the last submission. Front ends and magnetic reservations ask
// for them when a job starts, and a job stores only its own.
const groupsRecord = "groups"

// noteGroups keeps a submitter's groups, where something may ask for them.
func (c *Core) noteGroups(actor *model.Actor) {
	if (c.frontEnds != nil || c.drawsGroups) && !slices.Equal(c.storedGroups(actor.Name), actor.Groups) {
		c.PutRecord(groupsRecord, actor.Name, actor.Groups)
		c.queue.Wake(untilNodesReturn)
		c.queue.Wake(untilReservationsChange)
	}
}

func (s *Snapshot) storedGroups(user string) (groups []string) {
	if body, stored := s.Record(groupsRecord, user); stored {
		_ = json.Unmarshal(body, &groups) // noteGroups wrote it
	}
	return groups
}

func (s *Snapshot) groupsOf(user *model.User) []string {
	return append(s.storedGroups(user.Name), user.Group)
}
