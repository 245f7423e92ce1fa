package document_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"sluice/internal/spectest"
	"sluice/openapi/document"
)

func spec(t *testing.T) *openapi3.T {
	t.Helper()
	spec, err := spectest.Spec()
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestTheDocumentIsValid(t *testing.T) {
	if err := spec(t).Validate(t.Context()); err != nil {
		t.Fatalf("%.2000s", err)
	}
	if got := spec(t).Info.Version; !strings.HasPrefix(got, "Slurm-25.11.") {
		t.Errorf("info.version is %q", got)
	}
}

func TestOperationsHaveSlurmsNames(t *testing.T) {
	for path, want := range map[string]string{
		"/slurm/v0.0.39/ping":                 "slurm_v0_0_39_ping",
		"/slurm/v0.0.40/ping":                 "slurm_v0040_get_ping",
		"/slurmdb/v0.0.44/jobs":               "slurmdb_v0044_get_jobs",
		"/slurm/v0.0.45/job/{job_id}/requeue": "slurm_v0045_get_job_requeue",
		"/slurm/v0.0.44/job/{job_id}/requeue": "",
		"/slurmdb/v0.0.41/ping":               "",
	} {
		got := ""
		if item := spec(t).Paths.Value(path); item != nil {
			got = item.Get.OperationID
		}
		if got != want {
			t.Errorf("GET %s is %q, want %q", path, got, want)
		}
	}
}

func TestEachVersionHasItsOwnFields(t *testing.T) {
	for _, c := range []struct{ schema, property, want string }{
		{"v0.0.44_controller_ping", "pinged", "string"},
		{"v0.0.45_controller_ping", "pinged", "absent"},
		{"v0.0.42_job_info", "stdout_expanded", "absent"},
		{"v0.0.43_job_info", "stdout_expanded", "string"},
		{"v0.0.40_stats_msg_rpc_user", "average_time", "integer"},
		{"v0.0.41_stats_msg_rpc_user", "average_time", "object"},
		{"v0.0.40_stats_msg_rpc_user", "average_time_plain", "absent"},
		{"v0.0.44_openapi_job_info_resp", "warnings", "array"},
		{"dbv0.0.39_job_info", "errors", "array"},
	} {
		got := "absent"
		if property := spec(t).Components.Schemas[c.schema].Value.Properties[c.property]; property != nil {
			if len(property.Value.AllOf) == 1 {
				property = property.Value.AllOf[0]
			}
			got = property.Value.Type.Slice()[0]
		}
		if got != c.want {
			t.Errorf("%s.%s is %s, want %s", c.schema, c.property, got, c.want)
		}
	}
}

func TestTheDocumentAndItsPageAreServed(t *testing.T) {
	router := chi.NewRouter()
	document.Mount(router)
	for path, want := range map[string]string{
		"/openapi/v3":                `"openapi":"3.0.3"`,
		"/openapi.json":              `"openapi":"3.0.3"`,
		"/openapi.yaml":              "openapi: 3.0.3",
		"/docs":                      `src="/docs/swagger-ui-bundle.js"`,
		"/docs/swagger-ui-bundle.js": "SwaggerUIBundle",
	} {
		reply := httptest.NewRecorder()
		router.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		if reply.Code != http.StatusOK || !strings.Contains(reply.Body.String(), want) {
			t.Errorf("GET %s: %d without %s: %.300s", path, reply.Code, want, reply.Body)
		}
	}
}
