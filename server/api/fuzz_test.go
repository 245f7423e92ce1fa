package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sluice/openapi/sluicev1"
)

func FuzzDecode(f *testing.F) {
	f.Add("\ufeff" + `{"script": "#!/bin/sh", "time_limit": 90.0, "components": [{"name": "\"{"}]}`)
	f.Add("{\"script\": \"caf\xe9\"}")
	f.Fuzz(func(t *testing.T, body string) {
		reply := httptest.NewRecorder()
		var request sluicev1.JobRequest
		taken := decode(reply, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), &request)
		if !taken && reply.Code != http.StatusBadRequest || taken && (reply.Body.Len() > 0 || countObjects([]byte(body)) < len(request.Components)) {
			t.Fatalf("taken is %v, with the reply %d %s", taken, reply.Code, reply.Body)
		}
	})
}
