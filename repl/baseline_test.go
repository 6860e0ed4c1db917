package repl

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// visitPages runs testdata/hunt/pages.dart with some of its mistakes mended, and loads its rounds.
func visitPages(t *testing.T, mended string, pages ...string) *harness {
	if testing.Short() {
		t.Skip("runs another program")
	}
	folder := t.TempDir()
	program := heaptest.Mend(t, heaptest.Testdata("hunt", "pages.dart"), folder, strings.Fields(mended)...)
	output, err := exec.Command(heaptest.Tool(t, "dart"), append([]string{program, folder}, pages...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return newHarness(t, JSON, filepath.Join(folder, "r*.heapsnapshot"))
}

// saveAnswer writes the JSON of a command to a file, and spells the option that makes it the baseline.
func saveAnswer(h *harness, line string) (option string) {
	path := filepath.Join(h.t.TempDir(), "baseline.json")
	require.NoError(h.t, os.WriteFile(path, decode[json.RawMessage](h, line), 0o600))
	return " --baseline " + lex.Quote(path)
}

// statusesOf is by culprit.
func statusesOf(answer result.Findings) map[string]findings.Status {
	statuses := map[string]findings.Status{}
	for _, f := range answer.Findings {
		statuses[f.Culprit] = f.Status
	}
	for _, f := range answer.Fixed {
		statuses[f.Culprit] = findings.StatusFixed
	}
	for _, f := range answer.Unverified {
		statuses[f.Culprit] = findings.StatusUnverified
	}
	delete(statuses, "temporary objects") // Garbage comes and goes.
	return statuses
}

func TestABaselineTellsWhatBecameOfEachFinding(t *testing.T) {
	t.Parallel()
	const (
		leaks                       = "leaks r1 r2 r3"
		cart, logout, photo, search = "Model.listeners", "static onLogout", "static photos", "static searches"
		isNew, remains              = findings.StatusNew, findings.StatusRemains
		fixed, unverified           = findings.StatusFixed, findings.StatusUnverified
	)
	type statuses = map[string]findings.Status
	before := visitPages(t, "", "cart", "photo", "search")
	ofLeaks, ofSuspects := saveAnswer(before, leaks), saveAnswer(before, "suspects")

	for _, test := range []struct {
		name, mended, pages string
		want                statuses
	}{
		{"unfixed, with its lines moved", "", "cart photo search", statuses{cart: remains, logout: remains, photo: remains, search: remains}},
		{"fixed", "cart logout photo search", "cart photo search", statuses{cart: fixed, logout: fixed, photo: fixed, search: fixed}},
		{"unfixed, and another branch of the same function ran", "", "home", statuses{cart: unverified, logout: unverified, photo: unverified, search: unverified}},
		{"one of two holds is fixed", "cart photo", "cart photo", statuses{cart: unverified, logout: remains, photo: fixed, search: unverified}},
		{"unfixed, but only opened, or used before the rounds", "", "stay-in-cart searched-before", statuses{cart: unverified, logout: unverified, photo: unverified, search: unverified}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			after := visitPages(t, test.mended, strings.Fields(test.pages)...)
			answer := decode[result.Findings](after, leaks+" --fail-new"+ofLeaks)
			assert.Equal(t, test.want, statusesOf(answer))
			assert.False(t, answer.Fails)

			inOne := statusesOf(decode[result.Findings](after, "suspects"+ofSuspects))
			assert.Equal(t, statuses{cart: test.want[cart], logout: test.want[logout], photo: test.want[photo]}, inOne)
		})
	}

	t.Run("a map that stays level is fixed only if it was given new keys", func(t *testing.T) {
		for _, test := range []struct {
			mended, pages string
			want          findings.Status
		}{
			{"", "same-photo", unverified},
			{"", "cover same-photo", unverified},
			{"last-photo", "photo", fixed},
			{"last-photo", "same-photo", unverified},
			{"log", "same-photo", unverified},
			{"photo", "cover photo", fixed},
		} {
			after := visitPages(t, test.mended, strings.Fields(test.pages)...)
			assert.Equal(t, test.want, statusesOf(decode[result.Findings](after, leaks+ofLeaks))[photo], test)
		}
	})

	t.Run("it remains below the thresholds", func(t *testing.T) {
		after := visitPages(t, "", "cart", "photo", "search")
		for line, want := range map[string]statuses{
			leaks + " --min 1GB" + ofLeaks:    {cart: remains, logout: remains, photo: remains, search: remains},
			"suspects --min 1GB" + ofSuspects: {cart: remains, logout: remains, photo: remains},
		} {
			answer := decode[result.Findings](after, line)
			assert.Equal(t, want, statusesOf(answer), line)
			for _, f := range answer.Findings {
				// An accumulation counts its collection.
				if f.Kind != "garbage" && f.Kind != "accumulation" {
					assert.EqualValues(t, 9, after.total(f.Query).Count, f.Query)
					assert.EqualValues(t, 9, f.Count, "three rounds of three visits: %s", f.Culprit)
				}
			}
		}
	})

	t.Run("only what a change has added fails, and nothing is forgotten", func(t *testing.T) {
		partly := visitPages(t, "", "photo")
		ofPhotos := saveAnswer(partly, leaks)
		answer := decode[result.Findings](before, leaks+" --fail-new"+ofPhotos)
		assert.Equal(t, statuses{cart: isNew, logout: isNew, photo: remains, search: isNew}, statusesOf(answer))
		assert.True(t, answer.Fails)
		assert.True(t, decode[result.Findings](partly, leaks+" --fail"+ofPhotos).Fails)

		withUnverified := saveAnswer(partly, leaks+ofLeaks)
		answer = decode[result.Findings](before, leaks+withUnverified)
		assert.Equal(t, statuses{cart: remains, logout: remains, photo: remains, search: remains}, statusesOf(answer))
	})
}

func TestAChainRemainsBelowTheThreshold(t *testing.T) {
	t.Parallel()
	h := runCase(t, "future_any.dart")
	answer := decode[result.Findings](h, "suspects --min 10GB"+saveAnswer(h, "suspects"))
	assert.Equal(t, findings.StatusRemains, statusesOf(answer)["the listeners of the Future in Server.shutdown"])
}

func TestABaselineIsReadAsPeopleSaveIt(t *testing.T) {
	h := newHarness(t, JSON, heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	clean := string(decode[json.RawMessage](h, "suspects"))
	indented, err := json.MarshalIndent(json.RawMessage(clean), "", "  ")
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean + "\r\n")
	require.NoError(t, err)
	for name, text := range map[string]string{
		"UTF-16": wide, "a byte order mark": "\ufeff" + clean, "indented": strings.ReplaceAll(string(indented), "\n", "\r\n"),
		"among other results": `{"command":"load"}` + "\n" + clean + "\n" + `{"command":"stats"}`,
	} {
		answer := decode[result.Findings](h, "suspects --baseline "+lex.Quote(writeIn(t, t.TempDir(), "b.json", text)))
		assert.Equal(t, map[string]findings.Status{"CartModel._listeners": "remains", "a periodic Timer": "remains"}, statusesOf(answer), name)
	}
}
