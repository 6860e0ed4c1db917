package v8

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Stamp is what heapsh adds to the header of a snapshot that it takes. V8's own header does not
// say which run a snapshot is of, or when it was taken. Other readers skip the key.
type Stamp struct {
	// Run is the id of V8's isolate.
	Run string `json:"run"`
	// Numbering is the same in snapshots between which V8 was left to keep the ids of objects.
	Numbering string    `json:"numbering"`
	Taken     time.Time `json:"taken"`
	// Ran is the program's functions that V8 saw run in the rounds of a hunt, up to this
	// snapshot. It is nil if nobody looked.
	Ran []RanFunction `json:"ran,omitzero"`
	// Names is from the source map that was found with a Dart program. A map that the user gives goes first.
	Names *DartNames `json:"names,omitempty"`
}

// DartNames gives the name in the source for each minified one, for one of the two compilers.
type DartNames struct {
	JavaScript map[string]string `json:"javascript,omitzero"`
	Wasm       map[string]string `json:"wasm,omitzero"`
	// Build is a heapsnapshot.WebBuild, as JSON under gzip.
	Build []byte `json:"build,omitempty"`
}

// SetBuild packs one, which may be nil.
func (n *DartNames) SetBuild(build *hs.WebBuild) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	// Neither can fail on plain data in memory.
	_ = json.NewEncoder(packer).Encode(build)
	_ = packer.Close()
	n.Build = packed.Bytes()
}

// build undoes SetBuild. It is nil if there is none, or it is damaged.
func (n *DartNames) build() (build *hs.WebBuild) {
	const largest = 128 << 20
	unpacked, err := gzip.NewReader(bytes.NewReader(n.Build))
	if err != nil || json.NewDecoder(io.LimitReader(unpacked, largest)).Decode(&build) != nil {
		return nil
	}
	return build
}

// names is the stamp's for a Dart program, or nil. They are not the user's choice, so it is no fault if they do not fit.
func (s Stamp) names() *hs.Names {
	if s.Names == nil || len(s.Names.JavaScript)+len(s.Names.Wasm)+len(s.Names.Build) == 0 {
		return nil
	}
	return &hs.Names{JavaScript: s.Names.JavaScript, Wasm: s.Names.Wasm, Build: s.Names.build(), Misfit: func(string) {}}
}

var nodeCount = regexp.MustCompile(`"node_count":(\d+)`)

// AddTo puts the stamp into the start of a snapshot, and tells how many nodes that announces.
// A start that does not reach that number stays as it is.
func (s Stamp) AddTo(start string) (stamped string, nodes int64) {
	found := nodeCount.FindStringSubmatchIndex(start)
	if found == nil {
		return start, 0
	}
	nodes, _ = strconv.ParseInt(start[found[2]:found[3]], 10, 32) // Too many count as the most.
	text, _ := json.Marshal(s)                                    // Strings and the present time cannot fail.
	return start[:found[0]] + `"heapsh":` + string(text) + "," + start[found[0]:], nodes
}
