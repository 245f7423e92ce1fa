package model

import (
	"crypto/sha256"
	"encoding/binary"
)

// BlobKey names a stored script or environment. Keys count up from 1 and are never reused.
type BlobKey int64

// Digest identifies some content of one user.
type Digest struct {
	High uint64 `json:"h"`
	Low  uint64 `json:"l"`
}

// BlobRef points at stored content. The zero value is empty content.
type BlobRef struct {
	Key    BlobKey `json:"key"`
	Digest Digest  `json:"digest"`
}

// Content is a script or an environment on its way to the database.
type Content struct {
	Digest Digest
	Bytes  []byte
}

// NewContent digests bytes. The owner is part of the digest, so that users never share a blob.
func NewContent(owner uint32, bytes []byte) Content {
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint32(nil, owner))
	hash.Write(bytes)
	sum := hash.Sum(nil)
	return Content{Digest{binary.BigEndian.Uint64(sum), binary.BigEndian.Uint64(sum[8:])}, bytes}
}

// Blob is content with its key.
type Blob struct {
	Key   BlobKey
	Bytes []byte
}
