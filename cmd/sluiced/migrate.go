package main

import (
	"context"
	"fmt"
)

func runMigrate(ctx context.Context, c *call) error {
	var storage storage
	if _, err := storage.parse(c, nil); err != nil {
		return err
	}
	// MySQL has a lock of its own for migrations.
	if storage.dsn == "" {
		lock, err := storage.state.lock()
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	store, version, err := storage.open(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("The schema is at version %d.\n", version)
	return store.Close()
}
