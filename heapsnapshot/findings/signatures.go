package findings

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// leakPrefix starts the signature of a leak of any kind, since its kind depends on the command
// that found it and on the rules. The signature of other waste starts with its kind.
const leakPrefix = "leak"

// Signatures is a set of accepted signatures. One with a kind and a colon before it,
// such as "survivor:leak-1a2b3c4d", accepts only findings of that kind.
type Signatures map[string]bool

var signatureForm = regexp.MustCompile(`^(?:([a-z-]+):)?(garbage|([a-z-]+)-([0-9a-f]{8})(?:-([0-9]+))?)$`)

// IsSignature reports whether text has the form of a Signature, or of an entry of Signatures.
func IsSignature(text string) bool { return signatureForm.MatchString(text) }

// stored is a signature that a user has stored, such as "survivor:leak-1a2b3c4d-2", in its parts.
type stored struct {
	// onlyKind is what stands before the colon, and signature all that comes after it.
	onlyKind, signature string
	prefix, digest      string
	// number counts from 1 among the findings that have the same digest.
	number int
}

func parseStored(text string) stored {
	parts := signatureForm.FindStringSubmatch(text)
	if parts == nil {
		return stored{number: 1}
	}
	number, _ := strconv.Atoi(parts[5])
	return stored{onlyKind: parts[1], signature: parts[2], prefix: parts[3], digest: parts[4], number: max(1, number)}
}

func (d *draft) prefix() string {
	if d.isLeak {
		return leakPrefix
	}
	return d.Kind
}

// sign gives each draft the short form of its signature, unless that is not its alone.
//
// Mistakes go first, and all of them, shown or not. So each has the same signature in
// suspects and in leaks, whatever else those find. Folded findings go last.
func (p *pipeline) sign() {
	given := map[string]int{}
	mistakes := p.signedMistakes(given)
	var shown, folded []*draft
	for _, d := range p.drafts {
		switch {
		case d.mistake != nil:
			d.Signature = mistakes[slices.Index(p.tracer.Mistakes, d.mistake)].Signature
		case d.lead != nil:
			folded = append(folded, d)
		case !d.Select.Dead:
			shown = append(shown, d)
		}
	}
	signAll(shown, given)
	signAll(folded, given)
}

// signedMistakes is a draft without words for each mistake of the heap. given is as for signAll.
func (p *pipeline) signedMistakes(given map[string]int) (drafts []*draft) {
	for _, m := range p.tracer.Mistakes {
		drafts = append(drafts, newMistakeDraft(p.tracer.Reader.Graph, m))
	}
	signAll(drafts, given)
	return drafts
}

// signAll signs drafts of equal standing. given counts how often each signature was given out.
func signAll(drafts []*draft, given map[string]int) {
	wanted := map[string]int{}
	for _, d := range drafts {
		wanted[d.prefix()+"-"+d.digests.Short]++
	}
	for _, d := range drafts {
		signature := d.prefix() + "-" + d.digests.Short
		if wanted[signature] > 1 || given[signature] > 0 {
			signature = d.prefix() + "-" + d.digests.Long
		}
		given[signature]++
		d.Signature = signature
		if n := given[signature]; n > 1 {
			d.Signature += "-" + strconv.Itoa(n)
		}
	}
}

// digestsAbout is for waste that lies with a class or a field, wherever its objects are held.
func digestsAbout(name string) leaktrace.Digests {
	digest := leaktrace.Digest("", name)
	return leaktrace.Digests{Short: digest, Long: digest}
}
