package vmservice

// This file keeps subscriptions apart in time. The development service (DDS) of Dart 3.12 deadlocks if a streamListen
// arrives while it passes a streamCancel on to the VM. It then takes no subscription any more, from DevTools
// either, until the app is restarted. A hang-up counts too, since DDS cancels the client's streams after it.

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// leavingTime is how long a hang-up waits for the streams to be cancelled. That needs a few milliseconds.
const leavingTime = time.Second

var errStuck = errors.New("the app answers, but its development service (DDS) takes no subscriptions any more; restart the app")

// subscriptions is those of one connection.
type subscriptions struct {
	// turn is shared by the connections to one VM. Its holder may send a change, and use streams.
	turn    *semaphore.Weighted
	streams []string
}

// Listen subscribes to streams of events, such as "GC".
func (c *Client) Listen(ctx context.Context, streams ...string) error {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turn.Release(1)
	for _, stream := range streams {
		err := c.do(ctx, "streamListen", params{Stream: stream})
		switch {
		case err == nil:
			c.streams = append(c.streams, stream)
		case errors.Is(err, target.ErrSilent) && c.answersNow(ctx):
			return errStuck
		case !hasCode(err, codeAlreadySubscribed):
			return err
		}
	}
	return nil
}

func (c *Client) answersNow(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, min(time.Second, c.timeout))
	defer cancel()
	return c.do(ctx, "getVersion", params{}) == nil
}

// Ignore undoes Listen.
func (c *Client) Ignore(ctx context.Context, stream string) error {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turn.Release(1)
	c.streams = slices.DeleteFunc(c.streams, func(open string) bool { return open == stream })
	return c.do(ctx, "streamCancel", params{Stream: stream})
}

// ignoreAll comes before a hang-up. A VM that does not answer is left to clean up by itself.
func (c *Client) ignoreAll() {
	ctx, cancel := context.WithTimeout(context.Background(), leavingTime)
	defer cancel()
	if c.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer c.turn.Release(1)
	for _, stream := range c.streams {
		_ = c.do(ctx, "streamCancel", params{Stream: stream})
	}
	c.streams = nil
}
