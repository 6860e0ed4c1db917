package vmservice

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// frame is one message from the VM: the reply to a call, or an event.
type frame struct {
	// id is that of the call, or "" for an event.
	id  string
	err *rpcError
	// gone says that the reply is a Sentinel: what the call asked about has exited.
	gone  bool
	event *Event
	// json and payload point into the message. Only a binary one has a payload.
	json, payload []byte
}

// Event is something that happened in the VM.
type Event struct {
	Kind    string  `json:"kind"`
	Isolate Isolate `json:"isolate"`
	// Timestamp is in milliseconds, by the clock of the VM's device.
	Timestamp int64 `json:"timestamp"`
	// GCType is like "Scavenge" or "MarkSweep". Dart 2 leaves it out.
	GCType string `json:"gcType"`
	// New and Old are the spaces of the heap after a collection.
	New Space `json:"new"`
	Old Space `json:"old"`
	// ExtensionKind and ExtensionData are the arguments of postEvent.
	ExtensionKind string          `json:"extensionKind"`
	ExtensionData json.RawMessage `json:"extensionData"`
	// Service is the name of one that a client has registered.
	Service string `json:"service"`
	// Last marks the final chunk of a snapshot.
	Last bool `json:"last"`
}

// Space is one generation of a heap.
type Space struct {
	// Collections counts them since the start of the program.
	Collections int64 `json:"collections"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The codes of the errors that have a meaning here.
const (
	codeNoSuchMethod      = -32601
	codeFeatureDisabled   = 100
	codeAlreadySubscribed = 103
	codeNotPaused         = 106
	// DDS answers with one of these when the VM behind it has gone.
	codeServiceGone        = 112
	codeConnectionDisposed = -32010
)

func (e *rpcError) Error() string { return fmt.Sprintf("%.200s (code %d)", Hide(e.Message), e.Code) }

// IsUnknownMethod reports whether a call failed because the other side has no such method.
func IsUnknownMethod(err error) bool { return hasCode(err, codeNoSuchMethod) }

func hasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*rpcError](err)
	return ok && refusal.Code == code
}

// parseFrame reads a message. A binary one starts with the offset of its payload.
func parseFrame(data []byte, isBinary bool) (frame, error) {
	f := frame{json: data}
	if isBinary {
		const header = 4
		if len(data) < header {
			return f, errors.New("a binary message is too short for its header")
		}
		offset := int64(binary.LittleEndian.Uint32(data))
		if offset < header || offset > int64(len(data)) {
			return f, fmt.Errorf("a binary message of %d bytes puts its payload at %d", len(data), offset)
		}
		f.json = data[header:offset]
		f.payload = data[offset:]
	}
	var message struct {
		ID     json.RawMessage `json:"id"`
		Error  *rpcError       `json:"error"`
		Result struct {
			Type string `json:"type"`
		} `json:"result"`
		Params struct {
			Event *Event `json:"event"`
		} `json:"params"`
	}
	if err := json.Unmarshal(f.json, &message); err != nil {
		return f, fmt.Errorf("a message is not what the protocol describes: %w", err)
	}
	f.event = message.Params.Event
	if f.event == nil {
		f.id = strings.Trim(string(message.ID), `"`)
		f.err = message.Error
		f.gone = message.Result.Type == "Sentinel"
	}
	return f, nil
}
