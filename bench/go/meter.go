package main

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	keyCount     = 4096
	samplePeriod = 17
	bucketsPerE  = 100
)

// ticket is one request in flight.
type ticket struct {
	key     int64
	started time.Time // zero unless this request's latency is sampled
}

type totals struct {
	wall     time.Time
	cpuUs    float64
	requests int64
}

// meter is the twin of ../meter.cpp, which gives the reasons for its choices. Change them together.
// Any goroutine may use it.
type meter struct {
	*options
	connectTime       time.Duration
	started, finished atomic.Int64
	latencies         [3000]atomic.Uint32

	phaseChange sync.Mutex
	phaseEnd    time.Time
	begin       *totals // nil while warming up
}

// newMeter begins the warm-up.
func newMeter(asked *options, connectTime time.Duration) *meter {
	return &meter{options: asked, connectTime: connectTime, phaseEnd: time.Now().Add(asked.warmUp)}
}

// start is called just before binding a request's values.
func (m *meter) start() (request ticket) {
	number := m.started.Add(1)
	if m.work != "page" {
		request.key = number % keyCount
	}
	if m.inFlight == 1 || m.rows > 1 || number%samplePeriod == 0 {
		request.started = time.Now()
	}
	return request
}

// finish is called once the answer has been read and checked. The last call ends the process.
func (m *meter) finish(request ticket) {
	if !request.started.IsZero() {
		bucket := math.Log(float64(max(1, time.Since(request.started)))) * bucketsPerE
		m.latencies[min(int(bucket), len(m.latencies)-1)].Add(1)
	}
	if finished := m.finished.Add(1); finished%int64(m.inFlight) == 0 {
		m.endWindow(finished)
	}
}

// pace calls send at the rate of the options, with the time at which each request was due.
// It waits on a timerfd, because an idle Go program sleeps in whole milliseconds.
func (m *meter) pace(send func(ticket)) {
	descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK)
	check(err)
	timer := os.NewFile(uintptr(descriptor), "pace")
	period := time.Second / time.Duration(m.rate)
	every := unix.NsecToTimespec(period.Nanoseconds())
	due := time.Now()
	check(unix.TimerfdSettime(descriptor, 0, &unix.ItimerSpec{Interval: every, Value: every}, nil))
	for expirations := make([]byte, 8); ; {
		_, err := timer.Read(expirations)
		check(err)
		for range binary.NativeEndian.Uint64(expirations) {
			due = due.Add(period)
			send(ticket{key: m.start().key, started: due})
		}
	}
}

// idle measures doing nothing, which counts as one request.
func (m *meter) idle() {
	for {
		time.Sleep(time.Until(m.phaseEnd))
		m.endWindow(m.finished.Add(1))
	}
}

func (m *meter) endWindow(requests int64) {
	m.phaseChange.Lock()
	defer m.phaseChange.Unlock()
	now := time.Now()
	if now.Before(m.phaseEnd) {
		return
	}
	reached := &totals{wall: now, cpuUs: processCPUUs(), requests: requests}
	if m.begin != nil {
		m.report(reached)
	}
	for bucket := range m.latencies {
		m.latencies[bucket].Store(0)
	}
	m.begin, m.phaseEnd = reached, now.Add(m.duration)
}

func (m *meter) latencyUs(quantile float64) float64 {
	var total float64
	upTo := make([]float64, len(m.latencies))
	for bucket := range m.latencies {
		total += float64(m.latencies[bucket].Load())
		upTo[bucket] = total
	}
	bucket, _ := slices.BinarySearch(upTo, quantile*total)
	return math.Exp((float64(bucket)+0.5)/bucketsPerE) / 1e3
}

func (m *meter) report(end *totals) {
	requests := float64(end.requests - m.begin.requests)
	check(json.NewEncoder(os.Stdout).Encode(map[string]float64{
		"cpu_us":     (end.cpuUs - m.begin.cpuUs) / requests,
		"per_second": requests / end.wall.Sub(m.begin.wall).Seconds(),
		"p50_us":     m.latencyUs(0.5),
		"p99_us":     m.latencyUs(0.99),
		"p999_us":    m.latencyUs(0.999),
		"connect_ms": m.connectTime.Seconds() * 1e3,
		"peak_kib":   peakKiB(),
	}))
	os.Exit(0)
}

func processCPUUs() float64 {
	var used unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used))
	return float64(used.Nano()) / 1e3
}

func peakKiB() float64 {
	status, err := os.ReadFile("/proc/self/status")
	check(err)
	words := strings.Fields(string(status))
	kib, err := strconv.ParseFloat(words[slices.Index(words, "VmHWM:")+1], 64)
	check(err)
	return kib
}
