package loader

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// savedScreen is what "Save this screen's data" writes.
type savedScreen struct {
	FromDevTools bool   `json:"devToolsSnapshot"`
	Screen       string `json:"activeScreenId"`
	Memory       struct {
		Data struct {
			Diff struct {
				Snapshots []savedSnapshot `json:"snapshots"`
			} `json:"diffData"`
		} `json:"data"`
	} `json:"memory"`
}

type savedSnapshot struct {
	Graph        chunks `json:"graph"`
	DefaultName  string `json:"defaultName"`
	Number       *int   `json:"displayNumber"`
	NameOverride string `json:"nameOverride"`
}

func (s savedSnapshot) name() string {
	if s.NameOverride != "" || s.Number == nil || s.DefaultName == "" {
		return cmp.Or(s.NameOverride, s.DefaultName)
	}
	return s.DefaultName + "-" + strconv.Itoa(*s.Number)
}

// chunks is an array of base64 strings, or a string that holds such an array.
type chunks [][]byte

func (c *chunks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		var inner string
		if err := json.Unmarshal(data, &inner); err != nil {
			return err
		}
		data = []byte(inner)
	}
	if err := json.Unmarshal(data, (*[][]byte)(c)); err != nil {
		return fmt.Errorf("a snapshot in it is not a list of base64 chunks: %s", err.Error())
	}
	return nil
}

var performanceExport = regexp.MustCompile(`"activeScreenId"\s*:\s*"performance"|"traceBinary(Base64)?"\s*:`)

var errPerformance = noSnapshot{errors.New("this is DevTools' Performance export, a timeline without a heap; export a snapshot from the Memory tab")}

func readDevTools(ctx context.Context, r *bufio.Reader, name string, options hs.DecodeOptions) ([]Snapshot, error) {
	// Such an export can be huge, and its start is enough to turn it down.
	head, _ := r.Peek(sniffSize)
	if performanceExport.Match(head) {
		return nil, errPerformance
	}
	marked := bytes.Contains(head, []byte(`"devToolsSnapshot"`))
	counted := &progressReader{Reader: r, report: func(int64, int64) {}}
	var saved savedScreen
	err := json.NewDecoder(io.LimitReader(counted, hs.MaxUnparsedBytes)).Decode(&saved)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!mismatch || saved.FromDevTools) {
		err = jsonError(err, counted.done)
		if !marked && !saved.FromDevTools {
			err = noSnapshot{err}
		}
		return nil, err
	}
	switch {
	case saved.Screen == "performance":
		return nil, errPerformance
	case !saved.FromDevTools:
		return nil, noSnapshot{errors.New("this JSON is neither a heap snapshot nor data saved by DevTools")}
	case saved.Screen != "memory":
		return nil, noSnapshot{fmt.Errorf("this is data of DevTools' %q screen; only the Memory screen has a heap", saved.Screen)}
	}
	var snapshots []Snapshot
	for _, item := range saved.Memory.Data.Diff.Snapshots {
		if item.Graph == nil {
			continue // listed, but never taken
		}
		data := bytes.Join(item.Graph, nil)
		options.SizeHint = int64(len(data))
		graph, err := dart.Decode(ctx, bytes.NewReader(data), options)
		if err != nil {
			return nil, fmt.Errorf("snapshot %q: %w", item.name(), err)
		}
		snapshots = append(snapshots, Snapshot{Name: cmp.Or(item.name(), name), Graph: graph})
	}
	if len(snapshots) == 0 {
		return nil, errors.New("DevTools saved this Memory screen without a heap snapshot; take one under Diff Snapshots, then save again")
	}
	return snapshots, nil
}

func jsonError(err error, size int64) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		damaged := fmt.Sprintf("the JSON is damaged at byte %d", syntax.Offset)
		return words.QuotingFile(fmt.Errorf("%s: %w", damaged, err), damaged)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("DevTools' data is damaged at byte %d: %s cannot be a JSON %s", mismatch.Offset, mismatch.Field, mismatch.Value)
	}
	switch {
	case size >= hs.MaxUnparsedBytes:
		return fmt.Errorf("it is past the limit of %s for JSON that does not start as a heap snapshot of V8 does", words.Bytes(hs.MaxUnparsedBytes))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the JSON is cut short: it ends at byte %d (is it still being written?)", size)
	}
	return err
}
