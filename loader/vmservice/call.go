package vmservice

import (
	"context"
	"encoding/json"
	"fmt"
)

// Call calls any method of the service. params is a struct with the method's JSON
// keys, or nil. The answer is decoded into result, unless that is nil. An isolate or
// an object that is gone gives target.ErrExited.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	encoded := json.RawMessage("{}")
	if params != nil {
		var err error
		if encoded, err = json.Marshal(params); err != nil {
			return fmt.Errorf("the parameters of %s: %w", method, err)
		}
	}
	if result == nil {
		result = &struct{}{}
	}
	return c.callInto(ctx, method, encoded, result)
}

// Another opens a second connection to the same VM, for a call whose answer could be
// too large for a connection to survive. It hears no events.
func (c *Client) Another(ctx context.Context) (*Client, error) {
	return Dial(ctx, c.address, Options{Timeout: c.timeout})
}
