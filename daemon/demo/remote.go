package main

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"engram/transport"
)

const (
	statusTopic = "engram/" + nodeName + "/status"
	stateTopic  = "engram/" + nodeName + "/" + regionName + "/state"
	teachTopic  = "engram/" + nodeName + "/" + regionName + "/teach"
)

// A remote knows the node only through the broker, as a home automation system would.
type remote struct {
	client mqtt.Client

	mu     sync.Mutex
	online bool
	state  transport.State // the last to arrive
}

func dial(broker string) (*remote, error) {
	r := &remote{client: mqtt.NewClient(mqtt.NewClientOptions().AddBroker(broker).SetClientID("remote"))}
	if err := finish(r.client.Connect()); err != nil {
		return nil, err
	}
	if err := finish(r.client.SubscribeMultiple(map[string]byte{statusTopic: 0, stateTopic: 0}, r.receive)); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *remote) close() error {
	r.client.Disconnect(100)
	return nil
}

func finish(t mqtt.Token) error {
	if !t.WaitTimeout(patience) {
		return errors.New("the broker does not answer")
	}
	return t.Error()
}

func (r *remote) receive(_ mqtt.Client, m mqtt.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var state transport.State
	if m.Topic() == statusTopic {
		r.online = string(m.Payload()) == "online"
	} else if json.Unmarshal(m.Payload(), &state) == nil {
		r.state = state
	}
}

// latest returns whether the node is online, and the region's state.
func (r *remote) latest() (bool, transport.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.online, r.state
}

// await returns the state once the node is online and the state is as wanted.
func (r *remote) await(ctx context.Context, wanted func(transport.State) bool) (transport.State, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the node is silent"))
	defer cancel()
	for {
		if online, state := r.latest(); online && wanted(state) {
			return state, nil
		}
		if err := sleep(ctx, 2*time.Millisecond); err != nil {
			return transport.State{}, err
		}
	}
}

// teach names what the region sees now, and returns the next state, which a lesson always brings.
func (r *remote) teach(ctx context.Context, class string) (transport.State, error) {
	_, before := r.latest()
	if err := finish(r.client.Publish(teachTopic, 0, false, class)); err != nil {
		return transport.State{}, err
	}
	return r.await(ctx, func(s transport.State) bool { return s.Time.After(before.Time) })
}
