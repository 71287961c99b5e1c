//go:build linux

package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/pgtest"
)

const (
	waiters             = 1000
	maxReplicaMegabytes = 200
	minEntriesPerSecond = 5000
)

// A replica is stile-server on a scratch PostgreSQL with the default settings.
type replica struct {
	b               *testing.B
	url             string
	pid             int
	agent, approver string
}

func newReplica(b *testing.B) replica {
	b.Helper()
	program := b.TempDir() + "/stile-server"
	if output, err := exec.Command("go", "build", "-o", program, "../cmd/stile-server").CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, output)
	}
	cluster, err := pgtest.Start()
	must(b, err)
	b.Cleanup(func() { must(b, cluster.Stop()) })
	database, err := cluster.Database(b.Context())
	must(b, err)
	b.Setenv("STILE_DATABASE", database)
	token := func(role string) string {
		secret, err := exec.Command(program, "token", "create", role, "--role", role).Output()
		must(b, err)
		return strings.TrimSpace(string(secret))
	}
	server := exec.CommandContext(b.Context(), program, "--listen", "127.0.0.1:0", "--rate", "10000")
	logged, err := server.StderrPipe()
	must(b, err)
	must(b, server.Start())
	lines := bufio.NewReader(logged)
	line, err := lines.ReadString('\n')
	must(b, err)
	go io.Copy(io.Discard, lines) //nolint:errcheck // it ends with the process
	return replica{b, "http://" + gjson.Get(line, "address").Str, server.Process.Pid, token("agent"), token("approver")}
}

// call never stops the benchmark, so any goroutine may use it.
func (r replica) call(token, method, path, body string) string {
	request, _ := http.NewRequestWithContext(context.Background(), method, r.url+path, strings.NewReader(body)) // the paths are valid
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.b.Error(err)
		return ""
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusBadRequest {
		r.b.Errorf("%s: %v %s", path, err, reply)
	}
	return string(reply)
}

// BenchmarkTeamWaiting holds a connection for each request, lists them all as the page does, and approves each.
func BenchmarkTeamWaiting(b *testing.B) {
	r := newReplica(b)
	var resumed []time.Duration
	for b.Loop() {
		ids, ends := make([]string, waiters), make([]chan struct{}, waiters)
		for i := range ids {
			ids[i], ends[i] = uuid.NewString(), make(chan struct{})
			r.call(r.agent, http.MethodPost, "/api/approvals", fmt.Sprintf(`{"id":%q,"actionDigest":%[1]q,"expiresAt":600000,"risk":"high","preview":%q}`,
				ids[i], strings.Repeat("a command ", 200)))
			go func() {
				defer close(ends[i])
				for status := "pending"; status == "pending"; {
					status = gjson.Get(r.call(r.agent, http.MethodGet, "/api/approvals/"+ids[i]+"?waitMs=60000", ""), "data.status").Str
				}
			}()
		}
		for !strings.Contains(r.call(r.approver, http.MethodGet, "/metrics", ""), fmt.Sprint("stile_http_open_requests ", waiters+1)) && !b.Failed() {
			time.Sleep(100 * time.Millisecond)
		}
		r.call(r.approver, http.MethodGet, "/api/approvals", "")
		for i, id := range ids {
			start := time.Now()
			r.call(r.approver, http.MethodPost, "/api/approvals/"+id+"/approve", "")
			<-ends[i]
			resumed = append(resumed, time.Since(start))
		}
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.pid))
	must(b, err)
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kilobytes)
	must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(kilobytes/1024, "peak-MB")
	b.ReportMetric(percentile(resumed, 50), "resume-p50-ms")
	if kilobytes/1024 >= maxReplicaMegabytes {
		b.Errorf("the replica took %.0f MB, and must stay under %d", kilobytes/1024, maxReplicaMegabytes)
	}
}

// BenchmarkTeamAudit ships from several machines at once. Each entry is two lines, a call and
// its result, and the last result of each shipment comes only with the next.
func BenchmarkTeamAudit(b *testing.B) {
	const machines, shipments, calls = 8, 50, 250
	r, entries := newReplica(b), 0
	for b.Loop() {
		var all sync.WaitGroup
		for range machines {
			all.Go(func() {
				session, now := uuid.NewString(), time.Now().UTC().Format(time.RFC3339Nano)
				for s := range shipments {
					var lines strings.Builder
					for call := s * calls; call < (s+1)*calls; call++ {
						fmt.Fprintf(&lines, `{"v":1,"time":%q,"session":%q,"call":"toolu_%d","succeeded":true}`+"\n", now, session, call-1)
						fmt.Fprintf(&lines, `{"v":1,"time":%q,"session":%q,"call":"toolu_%d","host":"claude","dir":"/home/dev/src/shop","tool":"Tool%d","op":"shell",`+
							`"subject":"go test ./internal/p%[3]d/... -run TestOrders","action":"allow","risk":"low","rule":"run.project",`+
							`"reason":"It would run the project's own tools. [run.project]","mode":"normal"}`+"\n", now, session, call, call%8)
					}
					r.call(r.agent, http.MethodPost, fmt.Sprintf("/api/journal?id=%s-%s&from=%d&to=%d", now[:10], session, s, s+1), lines.String())
				}
			})
		}
		all.Wait()
		entries += machines * shipments * calls
	}
	rate := float64(entries) / b.Elapsed().Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "entries/s")
	if stored := gjson.Get(r.call(r.approver, http.MethodGet, "/api/audit?action=tool.execute", ""), "total").Int(); int(stored) != entries || rate < minEntriesPerSecond {
		b.Errorf("%d of %d entries were stored, at %.0f a second; the target is %d", stored, entries, rate, minEntriesPerSecond)
	}
}
