// Package sluicev1 is the code generated from the spec of /sluice/v1, Sluice's own API.
package sluicev1

//go:generate go run ../generate models server client
