package web

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"engram/internal/testenv"
)

const largeBody = 2 * smallBody

func post(t *testing.T, url string, size int) {
	if status, reply := send(must(http.NewRequest(http.MethodPost, url, bytes.NewReader(make([]byte, size))))); status != http.StatusOK {
		t.Errorf("%d bytes: %d %s", size, status, reply)
	}
}

func TestLargeBodiesWaitForRoom(t *testing.T) {
	in, release := &intake{room: semaphore.NewWeighted(2 * largeBody), turn: time.Hour}, make(chan struct{})
	var held atomic.Int32
	server := httptest.NewServer(in.serve(func(_ *http.Request, body []byte) (any, error) {
		if len(body) == largeBody {
			held.Add(1)
			<-release
		}
		return len(body), nil
	}))
	defer server.Close()
	var clients sync.WaitGroup
	defer clients.Wait()
	defer close(release)
	for range 6 {
		clients.Go(func() { post(t, server.URL, largeBody) })
	}
	testenv.Eventually(t, "two bodies held and four waiting", func() bool { return held.Load() == 2 && in.waiting.Load() == 4 })
	post(t, server.URL, smallBody)
}

func TestASlowBodyGivesWay(t *testing.T) {
	in := &intake{room: semaphore.NewWeighted(largeBody), turn: 10 * time.Millisecond}
	server := httptest.NewServer(in.serve(func(*http.Request, []byte) (any, error) { return "read", nil }))
	defer server.Close()
	slow := must(net.Dial("tcp", server.Listener.Addr().String()))
	defer slow.Close()
	fmt.Fprintf(slow, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", largeBody)
	replies := bufio.NewReader(slow)
	expect := func(status int) {
		reply := must(http.ReadResponse(replies, nil))
		defer reply.Body.Close()
		if reply.StatusCode != status {
			t.Errorf("the slow client got %s, want %d", reply.Status, status)
		}
	}
	expect(http.StatusContinue) // so it holds the room
	post(t, server.URL, largeBody)
	expect(http.StatusRequestTimeout)
}
