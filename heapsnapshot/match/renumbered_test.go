package match_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

// growingProgram adds as many objects to each kind of holder before each of two snapshots, and reorders one list.
// A new Task goes before an old one that has changed, which only its owner tells apart.
const growingProgram = `
class Row { constructor(id) { this.name = 'row ' + id; this.cells = [id + 0.5, {}]; } }
const store = globalThis.store = { list: [], map: new Map(), set: new Set(), table: {}, chain: null };
const captured = [];
globalThis.keep = () => captured;
const mixed = globalThis.mixed = Array.from({ length: 40 }, (_, i) => ({ body: new Array(i % 2 ? 50000 : 10).fill(0.5) }));
class Task { state = null; }
globalThis.ownerFirst = { owner: {}, queue: [] };
globalThis.ownerLast = { queue: [], owner: {} };
[ownerFirst, ownerLast].forEach(({ queue, owner }) => { queue.push(owner.task = new Task()); });
let id = 0;
for (const name of ['a', 'b']) {
  for (let i = 0; i < 2000; i++) {
    store.list.push(new Row(id++));
    store.map.set('key ' + id, new Row(id++));
    store.set.add(new Row(id++));
    store.table['key ' + id] = new Row(id++);
    captured.unshift(new Row(id++));
    store.chain = { row: new Row(id++), next: store.chain };
  }
  mixed.reverse();
  require('v8').writeHeapSnapshot(name);
  [ownerFirst, ownerLast].forEach(({ queue }) => {
    queue[0].state = new Array(100).fill(0.5);
    queue.unshift(new Task());
  });
}`

func stamped(t *testing.T, path string, stamp v8.Stamp) *hs.Graph {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	withStamp, nodes := stamp.AddTo(string(text))
	g, err := v8.Decode(t.Context(), strings.NewReader(withStamp), hs.DecodeOptions{})
	require.NoError(t, err)
	require.EqualValues(t, g.Len(), nodes)
	return g
}

// V8's own ids, which these snapshots have in truth kept, say what is new.
func TestRenumberedSnapshotsPairAsTheirIDsWould(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Node")
	}
	for _, name := range []string{"node", "node26"} {
		t.Run(name, func(t *testing.T) {
			node := exec.CommandContext(t.Context(), heaptest.Tool(t, name), "-e", growingProgram)
			node.Dir = t.TempDir()
			require.NoError(t, node.Run())
			start := time.Now()
			before := stamped(t, filepath.Join(node.Dir, "a"), v8.Stamp{Run: "run", Numbering: "1", Taken: start})
			after := func(run, numbering string) *hs.Graph {
				return stamped(t, filepath.Join(node.Dir, "b"), v8.Stamp{Run: run, Numbering: numbering, Taken: start.Add(time.Second)})
			}
			added := func(g *hs.Graph) (rows int, tasks []hs.ObjectID, bytes int64) {
				pairing, err := match.Pair(t.Context(), before, g, false)
				require.NoError(t, err)
				require.True(t, pairing.SameRun)
				assert.Equal(t, g.Info().Numbering != "1", pairing.ByIdentity == 0)
				program, err := reach.Program(t.Context(), g)
				require.NoError(t, err)
				set := pairing.Added.Intersect(program)
				for o := range set.All() {
					if g.Class(o).Name == "Row" {
						rows++
					}
					if g.Class(o).Name == "Task" {
						tasks = append(tasks, o)
					}
				}
				return rows, tasks, g.Total(set).Bytes
			}
			wantedRows, wantedTasks, wantedBytes := added(after("run", "1"))
			require.Equal(t, 6*2000, wantedRows)
			require.Len(t, wantedTasks, 2)
			rows, tasks, bytes := added(after("run", "2"))
			assert.Equal(t, wantedTasks, tasks)
			assert.Equal(t, wantedRows, rows)
			assert.InEpsilon(t, wantedBytes, bytes, 0.05)

			isSame, err := match.OfOneRun(t.Context(), before, after("other", "1"))
			require.NoError(t, err)
			assert.False(t, isSame)
			order, err := match.Chronological(t.Context(), []*hs.Graph{after("run", "2"), before}, nil)
			require.NoError(t, err)
			assert.Equal(t, []int{1, 0}, order)
		})
	}
}
