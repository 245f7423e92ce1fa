package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"sluice/internal/clustertest"
	"sluice/internal/hostlist"
	"sluice/openapi/agentv1"
)

var scaleQueued = flag.Int("queued", 1_000_000, "jobs that BenchmarkScale queues")

// The daemon runs no agent for nodes of the future, which leaves them to the benchmark's.
const scaleCluster = `ClusterName=scale
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerType=sched/backfill
PriorityType=priority/multifactor
MaxArraySize=1000001
SlurmdTimeout=0
NodeName=n[1-10000] CPUs=64 RealMemory=256000 State=FUTURE
PartitionName=batch Nodes=ALL Default=YES
`

// BenchmarkScale runs a real controller with 10,000 simulated nodes, each held by one job, and a long queue.
func BenchmarkScale(b *testing.B) {
	b.Run("100Classes", func(b *testing.B) {
		measureScale(b, func(i int) string {
			return fmt.Sprintf(`"script":"#!/bin/sh\ntrue","cpus_per_task":%d,"time_limit":%d,"memory_per_node":1000`, 40+i%10, 60+i/10%10)
		})
	})
	b.Run("AllDifferent", func(b *testing.B) {
		measureScale(b, func(i int) string {
			return fmt.Sprintf(`"script":"#!/bin/sh\n./simulate %d","name":"case-%[1]d","cpus_per_task":%d,"time_limit":%d,"memory_per_node":%d`,
				i, 40+i%20, 60+i/20%500, 1000+i/10000)
		})
	})
}

func measureScale(b *testing.B, fields func(i int) string) {
	const nodes = 10_000
	sample := *scaleQueued / 10
	cluster := clustertest.Up(b, clustertest.Options{Config: scaleCluster})
	defer cluster.Kill() // no job has a process, and cancelling them all would take long
	site := dialSite(b, cluster)
	next := 0
	submit := func(count int) (perSecond float64) {
		began, first := time.Now(), next
		next += count
		site.inParallel(count, func(i int) error {
			return site.call("POST", "/sluice/v1/jobs", "{"+fields(first+i)+`}`, nil)
		})
		return float64(count) / time.Since(began).Seconds()
	}
	site.register()
	submit(nodes)
	site.awaitRunning(nodes)
	whenEmpty := submit(sample)
	submit(*scaleQueued - sample)
	whenFull := submit(sample)
	b.ReportMetric(whenEmpty, "empty-jobs/s")
	b.ReportMetric(100*whenFull/whenEmpty, "full-%")

	var handovers []time.Duration
	for range 1000 {
		began := time.Now()
		site.endOneJob()
		site.awaitRunning(nodes)
		handovers = append(handovers, time.Since(began))
	}
	slices.Sort(handovers)
	b.ReportMetric(handovers[len(handovers)*99/100].Seconds()*1000, "successor-p99-ms")

	began := time.Now()
	site.must(site.call("POST", "/sluice/v1/jobs", `{"array":"1-1000000",`+fields(0)+`}`, nil))
	b.ReportMetric(time.Since(began).Seconds()*1000, "array-ms")
	b.ReportMetric(peakMegabytes(b, cluster.PID()), "peak-MB")

	cluster.Kill()
	began = time.Now()
	cluster.Start()
	b.ReportMetric(time.Since(began).Seconds(), "restart-s")
	b.ReportMetric(peakMegabytes(b, cluster.PID()), "restart-peak-MB")
}

func peakMegabytes(b *testing.B, pid int) float64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		b.Fatal(err)
	}
	status, err := process.NewStatus()
	if err != nil {
		b.Fatal(err)
	}
	return float64(status.VmHWM >> 20)
}

// simulatedSite is users and an agent whose jobs run until it is told to end one.
type simulatedSite struct {
	b       *testing.B
	client  *http.Client
	session string
	cursor  int64
	running []agentv1.Assignment
}

func dialSite(b *testing.B, cluster *clustertest.Cluster) *simulatedSite {
	return dialSocket(b, cluster.State)
}

func dialSocket(b *testing.B, state string) *simulatedSite {
	socket := filepath.Join(state, "sluice.sock")
	return &simulatedSite{b: b, client: &http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost: 64,
		DialContext:         func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) },
	}}}
}

func (s *simulatedSite) must(err error) {
	if err != nil {
		s.b.Fatal(err)
	}
}

func (s *simulatedSite) call(method, path, body string, result any) error {
	request, _ := http.NewRequest(method, "http://sluice"+path, strings.NewReader(body))
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s", method, path, bytes.TrimSpace(reply))
	case err == nil && result != nil:
		return json.Unmarshal(reply, result)
	}
	return err
}

func (s *simulatedSite) post(path string, body, result any) {
	text, _ := json.Marshal(body)
	s.must(s.call("POST", path, string(text), result))
}

func (s *simulatedSite) inParallel(count int, do func(i int) error) {
	var group errgroup.Group
	var taken atomic.Int64
	for range 32 {
		group.Go(func() (err error) {
			for i := taken.Add(1); i <= int64(count) && err == nil; i = taken.Add(1) {
				err = do(int(i - 1))
			}
			return err
		})
	}
	s.must(group.Wait())
}

func (s *simulatedSite) register() {
	names, _ := hostlist.Expand("n[1-10000]")
	var welcome agentv1.Welcome
	s.post("/agent/v1/sessions", agentv1.Registration{Protocol: agentv1.Protocol, Incarnation: "simulated", Nodes: names, Stated: true}, &welcome)
	s.session = "/agent/v1/sessions/" + welcome.Session
}

func (s *simulatedSite) awaitRunning(count int) {
	for len(s.running) < count {
		var desired agentv1.Desired
		s.must(s.call("GET", fmt.Sprintf("%s/desired?cursor=%d", s.session, s.cursor), "", &desired))
		s.cursor, s.running = desired.Cursor, append(s.running, desired.Assignments...)
	}
}

func (s *simulatedSite) endOneJob() {
	job := s.running[0]
	s.running = s.running[1:]
	end := agentv1.End{Ref: job.Ref, Job: job.Job.ID, Cleaned: true, Result: &agentv1.Result{Exit: &agentv1.Exit{}}}
	s.post(s.session+"/reports", agentv1.Reports{Ends: []agentv1.End{end}}, nil)
}
