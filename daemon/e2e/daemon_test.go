//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"engram/daemon/demo/scene"
	"engram/internal/testenv"
)

func broker(tb testing.TB) (*testenv.Mosquitto, *testenv.Subscription) {
	m := testenv.NewMosquitto(tb)
	m.Start()
	return m, m.Subscribe("engram/#")
}

// spread returns n files from across a folder.
func spread(t *testing.T, n int, folder string) (files []string) {
	all, err := filepath.Glob(filepath.Join(folder, "*.jpg"))
	check(t, err)
	for i := range n {
		files = append(files, all[i*len(all)/n])
	}
	return files
}

func TestParkingFramesGetTheirLabels(t *testing.T) {
	data, state := testenv.Data(t, "parking"), t.TempDir()
	classes := []string{"busy", "free"}
	for _, class := range classes {
		engram(t, 0, append([]string{"teach", "--state", state, "--label", class}, spread(t, 100, filepath.Join(data, "train", class))...)...)
	}
	m, sub := broker(t)
	camera := newShutter(t)
	d := launch(t, state, noTraining, brokerAt(m.URL), "debounce = 0", cameraAt(camera.URL)).ready()

	const each = 20
	right, sent := 0, 0
	for i := range each {
		for _, class := range classes {
			frame, err := os.ReadFile(spread(t, each, filepath.Join(data, "test", class))[i])
			check(t, err)
			camera.frames <- frame
			sent++
			d.serves("/metrics", fmt.Sprintf("engram_frames_total %d\n", sent))
			answer := label("free")
			if strings.Contains(d.get("/api/regions"), label("busy")) {
				answer = label("busy")
			}
			if strings.Contains(sub.Await(stateTopic, answer), label(class)) {
				right++
			}
		}
	}
	if right < sent*9/10 {
		t.Errorf("%d of %d frames had the right label on the broker", right, sent)
	}
	contains(t, m.Subscribe(stateTopic).Await(stateTopic, "label"), "confidence", "novelty", "unfamiliar", "time") // retained
	contains(t, sub.Await(telemetryTopic, `"examples":200`), "rates", "p50", "p99", "drops", "learners", "atoms", "consolidating", "temperature", `"status":"ok"`)
}

func TestClassTaughtOverMQTTIsTheNextAnswer(t *testing.T) {
	state := t.TempDir()
	engram(t, 0, "teach", "--state", state, drawFolder(t, 10, scene.Closed, scene.Open))
	m, sub := broker(t)
	camera, painter := newShutter(t), scene.NewCamera(2)
	d := launch(t, state, noTraining, brokerAt(m.URL), "debounce = 600", cameraAt(camera.URL)).ready()
	sub.Await(statusTopic, "online")

	painter.Show(scene.Van)
	camera.frames <- painter.JPEG()
	sub.Await(stateTopic, `"unfamiliar":true`)
	m.Publish(teachTopic, "delivery van")
	d.logs("msg=taught")
	camera.frames <- painter.JPEG() // one frame, and not the one that was taught
	sub.Await(stateTopic, label("delivery van"))
}

func TestKillLeavesTheWillAndEveryAcknowledgedExample(t *testing.T) {
	state := t.TempDir()
	m, sub := broker(t)
	d := launch(t, state, noTraining, brokerAt(m.URL)).ready()
	sub.Await(statusTopic, "online")

	var acknowledged atomic.Int64
	var teacher sync.WaitGroup
	teacher.Go(func() {
		for painter := scene.NewCamera(1); d.teach("closed", painter.JPEG()); {
			acknowledged.Add(1)
		}
	})
	testenv.Eventually(t, "twenty examples", func() bool { return acknowledged.Load() >= 20 })
	d.signal(syscall.SIGKILL, -1)
	teacher.Wait()
	sub.Await(statusTopic, "offline")

	// The last example may have been stored and its reply lost.
	if got, want := launch(t, state, noTraining).ready().classes()["closed"], int(acknowledged.Load()); got != want && got != want+1 {
		t.Errorf("%d examples were acknowledged, and %d survived", want, got)
	}
}

func TestTermStopsCleanlyMidConsolidation(t *testing.T) {
	state, folder := t.TempDir(), recallFolder(t, enoughToTrain, scene.Closed, scene.Open)
	m, sub := broker(t)
	camera, stream := film(t)
	stream.Start()
	d := launch(t, state, slowTraining, brokerAt(m.URL), cameraAt(stream.URL)).ready()
	teacher := start(t, "teach", "--state", state, "--consolidate", folder)
	d.serves("/metrics", training)

	camera.Show(scene.Open)
	sub.Await(stateTopic, label(scene.Open))
	camera.Show(scene.Closed)
	sub.Await(stateTopic, label(scene.Closed))
	teacher.logs("training: ") // its progress comes through the socket

	engram(t, 0, "teach", "--state", state, drawFolder(t, 1, scene.Van)) // it does not wait for the training
	contains(t, d.get("/metrics"), training)

	d.signal(syscall.SIGTERM, 0)
	sub.Await(statusTopic, "offline")
	teacher.exits(1)
	contains(t, teacher.stderr.String(), "before the work was done")
	if log := d.stderr.String(); strings.Contains(log, "WARN") {
		t.Errorf("a clean run warned:\n%s", log)
	}
	out, _ := engram(t, 0, "classify", "--state", state, "--json", filepath.Join(folder, "open", "000.jpg"))
	contains(t, out, label(scene.Open))
}

func TestLateBroker(t *testing.T) {
	m := testenv.NewMosquitto(t)
	_, stream := film(t)
	stream.Start()
	d := launch(t, t.TempDir(), noTraining, brokerAt(m.URL), cameraAt(stream.URL)).ready()
	d.serves("/healthz", "broker-trouble")
	d.teach("closed", scene.NewCamera(1).JPEG())
	d.serves("/api/regions", label(scene.Closed))

	m.Start()
	m.Subscribe(stateTopic).Await(stateTopic, label(scene.Closed))
	d.serves("/healthz", `"status":"ok"`)
	if log := d.stderr.String(); strings.Count(log, "refused") != 1 {
		t.Errorf("want the cause once in:\n%s", log)
	}
}

func TestDeadCamera(t *testing.T) {
	m, sub := broker(t)
	_, stream := film(t)
	address := stream.Listener.Addr().String()
	check(t, stream.Listener.Close())
	d := launch(t, t.TempDir(), noTraining, brokerAt(m.URL), cameraAt("http://me:hunter2@"+address)).ready()
	d.serves("/healthz", "camera-down")
	sub.Await(statusTopic, "online")
	m.Publish(teachTopic, "nothing")
	d.logs(`msg="not taught" region=gate cause="camera \"gate\" is down`)
	told := sub.Await(telemetryTopic, "camera-down") + d.get("/api/regions") + d.stderr.String()
	if strings.Contains(told, "hunter2") || strings.Count(d.stderr.String(), "msg=camera-down") != 1 {
		t.Errorf("want one alarm and no password in:\n%s", told)
	}
	contains(t, d.stderr.String(), "refused")

	var err error
	stream.Listener, err = net.Listen("tcp", address)
	check(t, err)
	stream.Start()
	d.serves("/healthz", `"status":"ok"`)
	m.Publish(teachTopic, "closed")
	sub.Await(stateTopic, label(scene.Closed))
	if classes := d.classes(); len(classes) != 1 {
		t.Errorf("classes = %v", classes)
	}
}

func TestMisspeltSetting(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	d := launch(t, state, "[mqtt]", "brokr = 'tcp://127.0.0.1:1'")
	d.exits(1)
	contains(t, d.stderr.String(), "engram.toml: line 5", `"mqtt.brokr"`, `"mqtt.broker"`)
	if _, err := os.Stat(state); err == nil {
		t.Error("it made the state folder")
	}
}
