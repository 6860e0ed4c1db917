package dartvm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

// idZone holds the objects that the VM's answers refer to. They would stay alive for
// good, so whatever could refer to the program's objects goes through a zone that is
// released afterwards.
type idZone struct {
	client  *vmservice.Client
	isolate vmservice.Isolate
	id      string
}

// objectParams has the parameters of the methods that describe a program.
type objectParams struct {
	Isolate string `json:"isolateId"`
	Zone    string `json:"idZoneId,omitempty"`
	Object  string `json:"objectId,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	Count   int    `json:"count,omitempty"`
}

// defaultZone is the one that each isolate has from its start.
const defaultZone = "zones/0"

// zoneCapacity is how many objects keep their ids. Past it, ids are given out anew.
const zoneCapacity = 4096

// zones opens the id zones of one connection.
type zones struct {
	client *vmservice.Client
	// outlivesProgram says that the client hangs up only when the program is over.
	outlivesProgram bool

	checked   sync.Once
	isFragile bool
}

var errFragileService = errors.New("a zone would end this VM's service")

// hasFragileService is true of a VM that runs with asserts and without DDS. When a client
// that has ever made a zone hangs up, the service trips an assertion of its own, and dies.
func hasFragileService(ctx context.Context, client *vmservice.Client) bool {
	type protocol struct {
		Name string `json:"protocolName"`
	}
	var supported struct {
		Protocols []protocol `json:"protocols"`
	}
	_ = client.Call(ctx, "getSupportedProtocols", nil, &supported) // Without an answer there is no DDS.
	if slices.Contains(supported.Protocols, protocol{"DDS"}) {
		return false
	}
	hasAsserts, err := hasFlag(ctx, client, "enable_asserts", "true")
	return hasAsserts || err != nil
}

// open fails on a VM older than 3.5, which has no zones, and on one whose service is fragile.
func (z *zones) open(ctx context.Context, isolate vmservice.Isolate, policy string) (idZone, error) {
	type answer struct {
		zone idZone
		err  error
	}
	// An isolate that is blocked opens the zone when it runs again, and it must go then too.
	answers := make(chan answer)
	go func() {
		zone, err := z.createOrBorrow(context.WithoutCancel(ctx), isolate, policy)
		select {
		case answers <- answer{zone, err}:
		case <-ctx.Done():
			zone.release(ctx)
		}
	}()
	select {
	case opened := <-answers:
		return opened.zone, opened.err
	case <-ctx.Done():
		return idZone{client: z.client, isolate: isolate}, ctx.Err()
	}
}

// createOrBorrow creates a zone only in the program's first isolate. Asking for one in an
// isolate that has exited crashes the VM's service, with the user's debugger and hot reload,
// and a worker can exit at any moment. So a worker lends its default zone, whose ids the
// protocol allows to expire.
func (z *zones) createOrBorrow(ctx context.Context, isolate vmservice.Isolate, policy string) (zone idZone, err error) {
	zone = idZone{client: z.client, isolate: isolate}
	z.checked.Do(func() { z.isFragile = !z.outlivesProgram && hasFragileService(ctx, z.client) })
	running, err := listIsolates(ctx, z.client)
	switch {
	case err != nil:
	case len(running) == 0 || running[0].ID != isolate.ID:
		// Only a VM that can empty the zone may be given objects to hold in it.
		if err = z.client.Call(ctx, "invalidateIdZone", objectParams{Isolate: isolate.ID, Zone: defaultZone}, nil); err == nil {
			zone.id = defaultZone
		}
	case z.isFragile:
		err = errFragileService
	default:
		zone.id, err = z.create(ctx, isolate, policy)
	}
	return zone, err
}

func (z *zones) create(ctx context.Context, isolate vmservice.Isolate, policy string) (id string, err error) {
	question := struct {
		Isolate  string `json:"isolateId"`
		Buffer   string `json:"backingBufferKind"`
		Policy   string `json:"idAssignmentPolicy"`
		Capacity int    `json:"capacity"`
	}{isolate.ID, "Ring", policy, zoneCapacity}
	var created struct {
		ID string `json:"id"`
	}
	err = z.client.Call(ctx, "createIdZone", question, &created)
	return created.ID, err
}

// releaseWait is how long the answer to a release is awaited. The VM acts on it also after that.
const releaseWait = 250 * time.Millisecond

// release lets go of the objects, even if ctx is done.
func (z idZone) release(ctx context.Context) {
	if z.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseWait)
	defer cancel()
	method := "deleteIdZone"
	if z.id == defaultZone {
		method = "invalidateIdZone"
	}
	// If this fails, the isolate or the connection has gone.
	_ = z.client.Call(ctx, method, objectParams{Isolate: z.isolate.ID, Zone: z.id}, nil)
}

func (z idZone) getObject(ctx context.Context, id string, result any) error {
	// A call is sent whatever its context says, and would then come after the release.
	if err := ctx.Err(); err != nil {
		return err
	}
	return z.client.Call(ctx, "getObject", objectParams{Isolate: z.isolate.ID, Zone: z.id, Object: id}, result)
}
