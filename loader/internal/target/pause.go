package target

// Pause is what a program was doing when it was paused in the middle of a call.
type Pause struct {
	// Stack has the innermost call first.
	Stack []Frame `json:"stack"`
	// Locals has the largest values in those calls, the largest first.
	Locals []Local `json:"locals"`
}

// Local is a large string, list or buffer in a variable of a running call.
type Local struct {
	// Call is the index into the stack of the innermost call that has it.
	Call int `json:"call"`
	// Type is as the program's language spells it, such as "Uint8List".
	Type string `json:"type"`
	// Length counts elements or characters. Bytes is 0 unless it is typed data.
	Length int64 `json:"length"`
	Bytes  int64 `json:"bytes,omitempty"`
	// BufferBytes is the size of the buffer that it is a view of, or 0.
	BufferBytes int64 `json:"buffer_bytes,omitempty"`
	// HoldsBytes says that its elements are numbers from 0 to 255, as far as they were looked at.
	HoldsBytes bool `json:"holds_bytes,omitempty"`
	// Key is the one under which a map in one of the calls has it, if any. It is text of the heap.
	Key string `json:"key,omitempty"`
}
