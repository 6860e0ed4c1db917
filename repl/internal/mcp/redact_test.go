package mcp

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

// secret matches what the heaps of these tests have as data, and nothing that is typed.
var secret = regexp.MustCompile(`SECRET|41111111`)

// The heaps have the names that the table's examples use, so that those run on secrets.
const before, peak = "unfixed-before", "unfixed-peak"

func plantDartHeaps(t *testing.T) {
	for round, name := range []string{before, peak} {
		h := heaptest.New("run")
		var pending, copies []hs.ObjectID
		for i := range 2 + 4*round {
			download := h.Object("Download", 32,
				heaptest.F("content", h.String("SECRET-content"+strings.Repeat("x", 1e6+i))), heaptest.F("owner", h.String("SECRET-owner")),
				heaptest.F("card", h.Int(4111111111111111)), heaptest.F("next", h.Buffer(1e6, false)))
			pending = append(pending, h.String("SECRET-key"+strconv.Itoa(i)), h.Identify(download, uint32(100+i)))
		}
		for range 9000 {
			copies = append(copies, h.String("SECRET-copy"+strings.Repeat("y", 100)))
		}
		h.Static("pending", h.Map(pending...))
		h.Static("copies", h.List(copies...))
		h.Static("entry", h.Ephemeron(h.Static("weakKey", h.String("SECRET-weak")), h.Buffer(3e6, false)))
		h.String("SECRET-dead")
		write(t, name, string(h.Encode()))
	}
}

func plantNodeHeaps(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Node")
	}
	output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, "node"), "-e", `
		const secret = (what) => ["SEC", "RET", what].join("");
		class Download {
			constructor(i) {
				this.content = Buffer.from(secret("content").padEnd(1e6 + i, "x")).toString();
				this.owner = secret("owner");
				this.card = Number(["4111", "111111111111"].join(""));
				this.next = {[secret("name")]: Symbol(secret("symbol")), [secret("other")]: new RegExp(secret("pattern")), [secret("small")]: 1};
				this.state = Symbol(secret("state"));
			}
		}
		globalThis.pending = {};
		for (const name of process.argv.slice(1)) {
			for (let i = 0; i < 3; i++) pending[secret("key" + i + name.length)] = new Map([[secret("entry"), new Download(i)]]);
			require("v8").writeHeapSnapshot(name);
		}`, before, peak).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// revealing is commands that show a secret unless it is redacted.
var revealing = []string{
	"examine filter live Download", "examine --raw follow (filter live Download)", "dstats live", "why largest (filter live String)",
	"select .,.content,.owner,.card,.state filter live Download",
	"stats --by .owner filter live Download", "types --by .owner filter live Download", "stats --by . follow (filter live Download)",
	"fields filter live Download", "retainers largest (filter live Download)", "tree filter live Download", "refs largest (filter live Download)",
	"path (filter live Map) (filter live Download)", "dominators largest (filter live String)", "suspects", "assert count==0 largest (filter live String)",
	"timeline timeline.jsonl", "source script.heapsh", "report out", "report --with-text out", "export dot out largest (filter live String)",
}

// revealingNumbers is the same for numbers, which Node leaves out of its snapshots.
var revealingNumbers = []string{"select --sort .card .card filter live Download", "types --by .card filter live Download"}

// revealingNames is the same for the names that a JavaScript object has as keys.
var revealingNames = []string{
	"describe-filter Object:^SEC", "fields -n -1 follow (filter live Download) :next", "stats filter live :SECRATname",
	"select .wrong follow (filter live Download) :next", "stats where (filter live Download) .state==wrong",
}

// others is commands that should show none anyway, besides the examples.
var others = []string{
	"leaks " + before + " " + peak, "diff --by tree " + before + " " + peak, "diff --by dominators " + before + " " + peak,
	"stats --by .card --buckets filter live Download", "stats --by type live", "stats --by function live", "duplicates", "why dead",
}

func TestRedactKeepsSecretsOutOfEveryCommand(t *testing.T) {
	for runtime, plant := range map[string]func(*testing.T){"Dart": plantDartHeaps, "V8": plantNodeHeaps} {
		t.Run(runtime, func(t *testing.T) {
			inEmptyFolder(t)
			plant(t)
			write(t, "script.heapsh", "examine filter live Download\nnonsense\n")
			write(t, "timeline.jsonl", `{"event":"start","ms":0,"version":1,"time":"2026-01-01T00:00:00Z","isolate":"SECRET-title","runtime":"chrome"}
{"event":"sample","ms":0,"used":100}
{"event":"mark","ms":5,"label":"SECRET-mark"}
{"event":"sample","ms":10,"used":200}
`)
			plain := connect(t, SettingsFor(engine.Settings{WithText: true}), Options{AllowWrite: true})
			redacted := connect(t, SettingsFor(engine.Settings{}), Options{AllowWrite: true})
			for _, c := range []*client{plain, redacted} {
				c.mustRun("load " + before + "\nload " + peak)
			}
			commands := slices.Concat(revealing, revealingNumbers)
			if runtime == "V8" {
				commands = slices.Concat(revealing, revealingNames)
			}
			for _, command := range commands {
				assert.True(t, secret.MatchString(plain.everythingOf(command)), "with --with-text, %s should show a secret", command)
			}
			table, operators := engine.Vocabulary(engine.ReachesProgram)
			for _, topic := range append(table, operators...) {
				if topic.Name != "unload" && topic.Name != "use" {
					commands = append(commands, topic.Example)
				}
			}
			for _, command := range append(commands, others...) {
				assert.Empty(t, secret.FindString(redacted.everythingOf(command)), command)
			}
			redacted.assertNoOracle()
		})
	}
}

// everythingOf is all that a command lets the agent see: its pages, its structure, and the file "out".
func (c *client) everythingOf(command string) string {
	r := c.run(command)
	data, outside := c.readOn(r)
	file, _ := os.ReadFile("out")
	_ = os.Remove("out")
	return data + outside + r.json + string(file)
}

// assertNoOracle checks that a right guess at a secret gets the answer of a wrong one.
func (c *client) assertNoOracle() {
	assert.Contains(c.t, c.run("stats dfilter live SEC").Error, "the text of strings is left out")
	for _, guess := range []string{
		"where (filter live Download) .owner~SEC", "where (filter live Download) .card>4000", "where (filter live String) .~SEC",
		`where (filter live Map) .["SECRET-key0"]!=null`, "filter live :^SEC", "follow live :SECRETkey",
	} {
		r := c.mustRun("stats " + guess)
		assert.Zero(c.t, r.Count, guess)
		assert.NotEmpty(c.t, r.Warnings, guess)
	}
	assert.Equal(c.t, 6, c.mustRun(`stats where (filter live "Download") .content.length>=1000000 .next!=null`).Count, "lengths and nulls stay")
}
