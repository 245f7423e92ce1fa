// Package agentv1 is the code generated from the spec of /agent/v1, which node agents call.
package agentv1

//go:generate go run ../generate models server client
