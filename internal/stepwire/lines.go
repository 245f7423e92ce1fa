package stepwire

import (
	"bytes"
	"fmt"
	"strconv"
)

// Lines holds back the unfinished line of one task's stream, so that lines from several tasks do not mix.
type Lines struct {
	// Label goes in front of each line.
	Label string
	// Eager passes an unfinished line on at once.
	Eager bool

	held    []byte
	midLine bool
}

// Label is what goes in front of a task's lines, as wide as that of the last task.
func Label(rank, size int32) string {
	return fmt.Sprintf("%*d: ", len(strconv.Itoa(int(size-1))), rank)
}

// Take returns what can be written once a piece has come. An empty piece is the stream's end.
func (l *Lines) Take(piece []byte) []byte {
	ended := len(piece) == 0
	if len(l.held) > 0 {
		piece, l.held = append(l.held, piece...), nil
	}
	if cut := bytes.LastIndexByte(piece, '\n') + 1; !ended && !l.Eager && len(piece)-cut < ChunkSize {
		piece, l.held = piece[:cut], bytes.Clone(piece[cut:])
	}
	if l.Label == "" {
		return piece
	}
	var labelled []byte
	for line := range bytes.Lines(piece) {
		if !l.midLine {
			labelled = append(labelled, l.Label...)
		}
		labelled, l.midLine = append(labelled, line...), line[len(line)-1] != '\n'
	}
	if ended && l.midLine {
		labelled, l.midLine = append(labelled, '\n'), false
	}
	return labelled
}
