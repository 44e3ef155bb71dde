package transport

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	atLeastOnce = 1 // MQTT's quality of service 1

	keepAlive    = 15 * time.Second // the broker sends the will after one and a half of these in silence
	replyTimeout = 10 * time.Second
	leaveTimeout = time.Second
)

var errSilent = fmt.Errorf("no reply in %v", replyTimeout)

// A session is one connection to the broker, from dialling to its end.
type session struct {
	*Client
	wary        bool // an oversized message has ended an earlier session
	suspectTwin bool // so connecting does not prove that the problem is over

	paho      mqtt.Client
	lost      chan error
	connected bool
	settled   bool // lasted settleTime
	refused   bool // the broker refused the subscription
}

// run returns why the session ended.
func (s *session) run(ctx context.Context) error {
	s.lost = make(chan error, 1)
	s.paho = mqtt.NewClient(s.pahoOptions())
	defer s.paho.Disconnect(uint(leaveTimeout.Milliseconds()))
	if err := s.wait(ctx, s.paho.Connect()); err != nil {
		return err
	}
	s.connected = true
	defer s.leave(ctx)

	// Online comes last: whoever sees it can teach at once, and can trust the retained states.
	if err := s.subscribe(ctx); err != nil {
		return err
	}
	s.monitor.connected()
	if err := s.send(ctx, append(s.outbox.take(true), s.status(online))); err != nil {
		return err
	}
	return s.serve(ctx)
}

func (s *session) pahoOptions() *mqtt.ClientOptions {
	const version311 = 4 // stated, or paho follows each refusal with a second attempt as 3.1
	will := s.status(offline)
	options := mqtt.NewClientOptions().
		SetClientID("engram-"+s.options.Node).
		SetUsername(s.options.Username).
		SetPassword(s.options.Password).
		SetProtocolVersion(version311).
		SetWill(will.topic, will.payload, atLeastOnce, will.retain).
		SetAutoReconnect(false).
		SetKeepAlive(keepAlive).
		SetConnectTimeout(replyTimeout).
		SetWriteTimeout(replyTimeout).
		SetMaxIncomingPacketSize(maxPacket).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { s.lost <- err })
	options.Servers = []*url.URL{s.broker}
	return options
}

func (s *session) status(payload string) message {
	return message{s.topic("status"), payload, retained}
}

func (s *session) serve(ctx context.Context) (err error) {
	review := time.NewTicker(settleTime)
	defer review.Stop()
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case err = <-s.lost:
		case <-s.outbox.changed:
			err = s.send(ctx, s.outbox.take(false))
		case <-review.C:
			s.settled, s.suspectTwin = true, false
			if s.refused {
				err = s.subscribe(ctx)
			} else {
				s.monitor.resolve()
				s.monitor.forget()
			}
		}
	}
	return err
}

// subscribe asks for the teach topics. A refusal is a problem but not an error, as states can still go out.
//
// An oversized message ends the connection, and if it is retained it would end every later one. So a wary session
// deletes what is retained on its regions' teach topics, which would be ignored anyway, and asks for those alone.
func (s *session) subscribe(ctx context.Context) error {
	pattern := s.topic("+", "teach")
	filters := map[string]byte{pattern: atLeastOnce}
	if s.wary {
		clear(filters)
		var deletions []message
		for _, region := range s.options.Regions {
			topic := s.topic(region, "teach")
			filters[topic] = atLeastOnce
			deletions = append(deletions, message{topic, "", retained})
		}
		if err := s.send(ctx, deletions); err != nil {
			return err
		}
	}
	s.refused = false
	if len(s.options.Regions) > 0 {
		token := s.paho.SubscribeMultiple(filters, s.receive)
		if err := s.wait(ctx, token); err != nil {
			return err
		}
		for _, granted := range token.(*mqtt.SubscribeToken).Result() {
			s.refused = s.refused || granted > atLeastOnce
		}
	}
	if s.refused {
		s.monitor.report(causeSubscription, fmt.Errorf("the broker refused the subscription to %s, so teach commands "+
			"cannot arrive: allow it in the broker's access rules", pattern))
	} else if !s.suspectTwin {
		s.monitor.resolve()
	}
	return nil
}

// send publishes messages in order, and waits until the broker has them all.
func (s *session) send(ctx context.Context, messages []message) error {
	const window = 16 // unacknowledged at once; within Mosquitto's default of 20
	for batch := range slices.Chunk(messages, window) {
		var tokens []mqtt.Token
		for _, m := range batch {
			tokens = append(tokens, s.paho.Publish(m.topic, atLeastOnce, m.retain, m.payload))
		}
		for _, token := range tokens {
			if err := s.wait(ctx, token); err != nil {
				return err
			}
		}
	}
	return nil
}

// wait returns a token's result. paho can leave a token open for ever.
func (s *session) wait(ctx context.Context, token mqtt.Token) error {
	timeout := time.After(replyTimeout)
	done := token.Done()
	for {
		select {
		case <-done:
			if token.Error() == nil || !s.connected || s.paho.IsConnectionOpen() {
				return token.Error()
			}
			done = nil // the token knows only that the connection has gone; the reason is on its way
		case err := <-s.lost:
			return err
		case <-timeout:
			return errSilent
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// leave says that the node is going, since the broker sends no will after an orderly disconnection.
func (s *session) leave(ctx context.Context) {
	s.monitor.disconnected()
	if !s.paho.IsConnectionOpen() {
		return
	}
	farewell := []message{s.status(offline)}
	if ctx.Err() != nil {
		for _, slots := range s.regions {
			s.outbox.set(slots.availability, offline)
		}
		farewell = append(farewell, s.outbox.take(true)...) // again, as stopping may have cut a send short
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	if err := s.send(ctx, farewell); err != nil {
		s.monitor.log.Debug("MQTT farewell not acknowledged", "error", err)
	}
}
