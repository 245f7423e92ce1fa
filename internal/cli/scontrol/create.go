package scontrol

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice/internal/cli"
)

// named finds which of the things some words name, as in "reservation NAME", "res" or "ReservationName=NAME",
// and returns the other words. A reservation has a PartitionName among its keys, so it is looked for first.
func named(args []string) (thing, name string, rest []string) {
	for _, thing := range [...]string{"reservationname", "partitionname"} {
		found := false
		rest = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
			word, value, _ := strings.Cut(arg, "=")
			names := len(word) >= 3 && strings.HasPrefix(thing, strings.ToLower(word))
			if names {
				found, name = true, value
			}
			return names
		})
		if found && name == "" && len(rest) > 0 && !strings.Contains(rest[0], "=") {
			name, rest = rest[0], rest[1:]
		}
		if found {
			return thing, name, rest
		}
	}
	return "", "", nil
}

func (s *session) create(ctx context.Context, args []string) error {
	thing, name, rest := named(args)
	if thing == "reservationname" {
		return s.createReservation(ctx, name, rest)
	}
	if name == "" {
		return errors.New("create needs the word reservation, ReservationName= or PartitionName=")
	}
	settings, err := asSettings(rest)
	if err != nil {
		return err
	}
	return cli.During("Error creating the partition", cli.Discard(s.client.CreatePartition(ctx, name, settings)))
}

func (s *session) delete(ctx context.Context, args []string) error {
	switch thing, name, rest := named(args); {
	case name == "" || len(rest) > 0:
		return errors.New("delete takes only ReservationName=NAME or PartitionName=NAME")
	case thing == "reservationname":
		return cli.During("delete_reservation "+name, cli.Discard(s.client.DeleteReservation(ctx, name)))
	default:
		return cli.During("delete_partition "+name, cli.Discard(s.client.DeletePartition(ctx, name)))
	}
}
