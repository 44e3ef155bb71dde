package testenv

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Eventually waits for a condition, and fails the test if it never holds. The limit is generous, for loaded machines.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("timed out waiting for %s", what)
		}
	}
}

// FreePort returns a loopback port that nothing was listening on a moment ago.
func FreePort(tb testing.TB) int {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Mosquitto is a real broker on a loopback port. It forgets retained messages when it stops, and ends with the test.
// Its log is shown only if the test fails.
type Mosquitto struct {
	URL string // tcp://127.0.0.1:PORT

	tb      testing.TB
	address string
	config  string
	process *exec.Cmd
	log     bytes.Buffer // the process's to write while it runs
}

// NewMosquitto picks a free port for a broker, which listens only after [Mosquitto.Start]. Settings are further lines
// of mosquitto.conf; without them anyone may connect.
func NewMosquitto(tb testing.TB, settings ...string) *Mosquitto {
	tb.Helper()
	port := FreePort(tb)
	m := &Mosquitto{tb: tb, address: fmt.Sprint("127.0.0.1:", port), config: filepath.Join(tb.TempDir(), "mosquitto.conf")}
	m.URL = "tcp://" + m.address
	// Started by root, Mosquitto changes to the user named, who must be able to read the test's files.
	base := []string{fmt.Sprintf("listener %d 127.0.0.1", port), "user root", "allow_anonymous true"}
	must(tb, os.WriteFile(m.config, []byte(strings.Join(append(base, settings...), "\n")+"\n"), 0o600))
	tb.Cleanup(func() {
		m.Stop()
		if tb.Failed() {
			tb.Logf("Mosquitto's log:\n%s", &m.log)
		}
	})
	return m
}

// Start returns once the broker accepts connections.
func (m *Mosquitto) Start() {
	m.tb.Helper()
	process := exec.Command(Program(m.tb, "mosquitto"), "-c", m.config)
	process.Stderr = &m.log
	must(m.tb, process.Start())
	m.process = process
	Eventually(m.tb, "Mosquitto to listen", func() bool {
		conn, err := net.Dial("tcp", m.address)
		return err == nil && conn.Close() == nil
	})
}

// Stop kills the broker, if it is running.
func (m *Mosquitto) Stop() {
	if m.process != nil {
		kill(m.process)
		m.process = nil
	}
}

// Restart kills the broker and starts it on the same port.
func (m *Mosquitto) Restart() {
	m.tb.Helper()
	m.Stop()
	m.Start()
}

// Publish sends a message with mosquitto_pub, and returns once the broker has it. Flags are that program's, such as -r.
func (m *Mosquitto) Publish(topic, payload string, flags ...string) {
	m.tb.Helper()
	source := "-s" // standard input, which must not be empty
	if payload == "" {
		source = "-n"
	}
	pub := m.client("mosquitto_pub", append([]string{"-t", topic, source}, flags...)...)
	pub.Stdin = strings.NewReader(payload)
	if out, err := pub.CombinedOutput(); err != nil {
		m.tb.Fatalf("mosquitto_pub: %v: %s", err, out)
	}
}

// Subscribe starts mosquitto_sub, and returns once it is listening. Subscribe again after a restart of the broker.
func (m *Mosquitto) Subscribe(filter string) *Subscription {
	m.tb.Helper()
	const ready = "testenv/ready"
	m.Publish(ready, "yes", "-r")
	sub := m.client("mosquitto_sub", "-t", filter, "-t", ready, "-F", "%x %t")
	out, err := sub.StdoutPipe()
	must(m.tb, err)
	must(m.tb, sub.Start())
	s := &Subscription{tb: m.tb, payloads: map[string][]string{}}
	var reader sync.WaitGroup
	reader.Go(func() { s.read(bufio.NewScanner(out)) })
	m.tb.Cleanup(func() {
		kill(sub)
		reader.Wait()
	})
	s.Await(ready, "yes")
	return s
}

func (m *Mosquitto) client(program string, args ...string) *exec.Cmd {
	host, port, _ := strings.Cut(m.address, ":")
	return exec.Command(Program(m.tb, program), append([]string{"-h", host, "-p", port, "-q", "1"}, args...)...)
}

// A Subscription records the messages that match a filter.
type Subscription struct {
	tb       testing.TB
	mu       sync.Mutex
	payloads map[string][]string // by topic
}

func (s *Subscription) read(lines *bufio.Scanner) {
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		encoded, topic, _ := strings.Cut(lines.Text(), " ")
		if payload, err := hex.DecodeString(encoded); err == nil {
			s.mu.Lock()
			s.payloads[topic] = append(s.payloads[topic], string(payload))
			s.mu.Unlock()
		}
	}
}

// Payloads returns what has arrived on a topic, oldest first.
func (s *Subscription) Payloads(topic string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.payloads[topic])
}

// Await waits until the newest payload on a topic contains some text, and returns that payload.
func (s *Subscription) Await(topic, text string) (payload string) {
	s.tb.Helper()
	Eventually(s.tb, fmt.Sprintf("%q on %s", text, topic), func() bool {
		all := s.Payloads(topic)
		if len(all) == 0 {
			return false
		}
		payload = all[len(all)-1]
		return strings.Contains(payload, text)
	})
	return payload
}

func kill(process *exec.Cmd) {
	_ = process.Process.Kill()
	_ = process.Wait() // reports only that it was killed
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
