package stepwire

import (
	"bytes"
	"testing"
)

func FuzzRead(f *testing.F) {
	f.Add(append(Frame{1, 2, []byte("abc")}.header(), "abcd"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := bytes.NewReader(data)
		frame, err := Read(reader, MaxHello)
		var again bytes.Buffer
		if err == nil && (Write(&again, frame) != nil || !bytes.Equal(again.Bytes(), data[:len(data)-reader.Len()])) {
			t.Fatalf("%v is written as %q", frame, again.Bytes())
		}
	})
}
