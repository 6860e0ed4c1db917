package dartvm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

// idZone holds the objects that the VM's answers refer to. Its default zone would keep
// them alive for good, so whatever could refer to the program's objects goes through one
// that is deleted afterwards.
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

// zoneCapacity is how many objects keep their ids. Past it, ids are given out anew.
const zoneCapacity = 4096

// zones makes the id zones of one connection.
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

// create fails on a VM older than 3.5, which has none, and on one whose service is fragile.
func (z *zones) create(ctx context.Context, isolate vmservice.Isolate, policy string) (idZone, error) {
	client := z.client
	z.checked.Do(func() { z.isFragile = !z.outlivesProgram && hasFragileService(context.WithoutCancel(ctx), client) })
	if z.isFragile {
		return idZone{client: client, isolate: isolate}, errFragileService
	}
	question := struct {
		Isolate  string `json:"isolateId"`
		Buffer   string `json:"backingBufferKind"`
		Policy   string `json:"idAssignmentPolicy"`
		Capacity int    `json:"capacity"`
	}{isolate.ID, "Ring", policy, zoneCapacity}
	type answer struct {
		ID  string `json:"id"`
		err error
	}
	// An isolate that is blocked makes the zone when it runs again, and it must go then too.
	answers := make(chan answer)
	go func() {
		var made answer
		made.err = client.Call(context.WithoutCancel(ctx), "createIdZone", question, &made)
		select {
		case answers <- made:
		case <-ctx.Done():
			idZone{client, isolate, made.ID}.delete(ctx)
		}
	}()
	select {
	case made := <-answers:
		return idZone{client, isolate, made.ID}, made.err
	case <-ctx.Done():
		return idZone{client: client, isolate: isolate}, ctx.Err()
	}
}

// deleteWait is how long the answer to a deletion is awaited. The VM acts on it also after that.
const deleteWait = 250 * time.Millisecond

// delete lets go of the objects, even if ctx is done.
func (z idZone) delete(ctx context.Context) {
	if z.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteWait)
	defer cancel()
	// If this fails, the isolate or the connection has gone.
	_ = z.client.Call(ctx, "deleteIdZone", objectParams{Isolate: z.isolate.ID, Zone: z.id}, nil)
}

func (z idZone) getObject(ctx context.Context, id string, result any) error {
	// A call is sent whatever its context says, and would then come after the deletion.
	if err := ctx.Err(); err != nil {
		return err
	}
	return z.client.Call(ctx, "getObject", objectParams{Isolate: z.isolate.ID, Zone: z.id, Object: id}, result)
}
