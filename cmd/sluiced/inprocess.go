package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"

	"sluice/internal/peercred"
)

// inProcess carries an agent's requests to the controller in the same process, as calls. Over the socket,
// each would wake four goroutines.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (response *http.Response, err error) {
	defer func() {
		if cause := recover(); cause != nil { // as a server would
			response, err = nil, fmt.Errorf("the controller's answer broke off: %v", cause)
		}
	}()
	served := request.Clone(peercred.Own(request.Context()))
	if served.Body == nil {
		served.Body = http.NoBody
	}
	defer served.Body.Close()
	answer := &heldAnswer{header: http.Header{}}
	p.ServeHTTP(answer, served)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	status := cmp.Or(answer.status, http.StatusOK)
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Header: answer.header,
		Body: io.NopCloser(&answer.Buffer), ContentLength: int64(answer.Len()), Request: request,
	}, nil
}

type heldAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *heldAnswer) Header() http.Header { return a.header }

func (a *heldAnswer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }
