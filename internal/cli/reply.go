package cli

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/goccy/go-json"
)

const maxRefusalBytes = 1 << 20

// Refusal is a reply that reports a failure.
type Refusal struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// SlurmError is Slurm's phrase for this kind of failure, which tools look for.
	SlurmError string `json:"slurm_error"`
}

func (r *Refusal) Error() string {
	if r.SlurmError == "" || strings.Contains(r.Detail, r.SlurmError) {
		return r.Detail
	}
	return r.SlurmError + " (" + r.Detail + ")"
}

// Refused reports that err is a refusal with this code, such as "unknown-job".
func Refused(err error, code string) bool {
	refusal, is := errors.AsType[*Refusal](err)
	return is && refusal.Code == code
}

func readRefusal(response *http.Response) *Refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes))
	refusal := &Refusal{Status: response.StatusCode}
	if json.Unmarshal(body, refusal) != nil || refusal.Detail == "" {
		refusal.Detail = cmp.Or(strings.TrimSpace(string(body)), response.Status)
	}
	return refusal
}

// Decode reads the reply to a call of the client: cli.Decode[sluicev1.Job](client.GetJob(ctx, id)).
func Decode[T any](response *http.Response, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, &Outage{cause: err, delivered: true}
	}
	value := new(T)
	return value, json.Unmarshal(body, value)
}

// Discard ends a call of the client whose reply tells nothing more than its status.
func Discard(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
