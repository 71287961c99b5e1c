// Package metrics counts and logs what a team's server does. It is a package of
// its own so that the stile program does not link Prometheus.
package metrics

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stile/stile/internal/state/store"
)

// Metrics serves the figures of one replica, in Prometheus's format.
type Metrics struct {
	http.Handler
	log      *slog.Logger
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	open     prometheus.Gauge
}

// New starts counting.
func New(st *store.Store, log *slog.Logger) *Metrics {
	m := &Metrics{
		log:      log,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "stile_http_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds:  prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "stile_http_request_seconds", Help: "Time to answer."}, []string{"route"}),
		open:     prometheus.NewGauge(prometheus.GaugeOpts{Name: "stile_http_open_requests", Help: "Requests under way, waits included."}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.seconds, m.open, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "stile_pending_approvals", Help: "Questions that wait for a person, on all replicas."}, reading(st.CountPending)),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "stile_audit_entries_total", Help: "The id of the latest entry, on all replicas."}, reading(st.LastEntryID)),
	)
	m.Handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func reading[T int | int64](read func(context.Context) (T, error)) func() float64 {
	return func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		value, err := read(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(value)
	}
}

// Observe counts each request by its route, and logs those that change something or fail.
func (m *Metrics) Observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.open.Inc()
		defer m.open.Dec()
		start, reply := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(reply, r)
		took := time.Since(start)
		m.requests.WithLabelValues(r.Pattern, strconv.Itoa(reply.status)).Inc()
		m.seconds.WithLabelValues(r.Pattern).Observe(took.Seconds())
		if reply.status >= http.StatusBadRequest || r.Method != http.MethodGet && r.URL.Path != "/api/journal" {
			m.log.Info("request", "route", r.Pattern, "status", reply.status, "ms", took.Milliseconds(), "from", r.RemoteAddr)
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets a handler flush and set deadlines.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
