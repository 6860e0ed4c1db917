package findings

// This file tells what has become of the findings of an earlier run.

import (
	"cmp"
	"context"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Status is how a finding stands to a baseline.
type Status string

// The statuses. The first two are of this run's findings, and the others of the baseline's.
const (
	StatusNew        Status = "new"
	StatusRemains    Status = "remains"
	StatusFixed      Status = "fixed"
	StatusUnverified Status = "unverified"
)

// Earlier is a finding of a baseline. It has the keys of a Finding that mean anything in another run.
type Earlier struct {
	Kind      string `json:"kind"`
	Signature string `json:"signature"`
	Bytes     int64  `json:"bytes"`
	Count     int64  `json:"count"`
	Message   string `json:"message"`
	Holder    string `json:"holder"`
	Culprit   string `json:"culprit"`
	Subject   string `json:"subject"`
	Location  string `json:"location"`
	Fails     bool   `json:"fails"`
	// Status is fixed or unverified, and Reason the evidence or what is missing of it.
	Status  Status   `json:"status"`
	Reason  string   `json:"reason"`
	Witness *Witness `json:"witness,omitempty"`
}

// Earlier is the finding as a baseline has it.
func (f *Finding) Earlier() Earlier {
	return Earlier{
		Kind: f.Kind, Signature: f.Signature, Bytes: f.Bytes, Count: f.Count, Message: f.Message, Holder: f.Holder,
		Culprit: f.Culprit, Subject: f.Subject, Location: f.Location, Fails: f.Fails, Witness: f.Witness,
	}
}

// Baseline is what an earlier run has found.
type Baseline struct {
	// Open is its findings, and those of its own baseline that it could not verify.
	Open []Earlier
	// Accepted is not new if it shows again, but nobody is waiting for it to go.
	Accepted []Earlier
	// IsOfSeries says that a file has it from several snapshots, and not from one.
	IsOfSeries bool
}

// Comparison is the findings of a baseline that this run does not have.
type Comparison struct {
	Fixed      []Earlier `json:"fixed"`
	Unverified []Earlier `json:"unverified"`
}

// Compare gives each finding its Status, and adds those of the baseline that are still there
// below the thresholds. readers and options are those that the results were found with.
func (r *Results) Compare(ctx context.Context, baseline Baseline, readers []paths.Reader, options Options) (*Comparison, error) {
	missing := r.recognize(baseline)
	comparison := &Comparison{Fixed: []Earlier{}, Unverified: []Earlier{}}
	if len(missing) == 0 {
		return comparison, nil
	}
	search, err := newSearch(ctx, readers, options, r)
	if err != nil {
		return nil, err
	}
	defer search.close()
	for _, earlier := range missing {
		remnant, err := search.findRemnant(earlier)
		if err != nil {
			return nil, err
		}
		switch {
		case remnant == nil:
			if earlier.Status, earlier.Reason, err = search.verify(earlier); err != nil {
				return nil, err
			}
		case r.has(remnant.Signature):
			earlier.Status = StatusUnverified
			earlier.Reason = "its objects now count in " + remnant.Signature
		default:
			r.addRemnant(*remnant, earlier, options.Accept)
			continue
		}
		if earlier.Status == StatusFixed {
			comparison.Fixed = append(comparison.Fixed, earlier)
		} else {
			comparison.Unverified = append(comparison.Unverified, earlier)
		}
	}
	return comparison, ctx.Err()
}

// recognize pairs findings with earlier ones, and returns the open ones that are left. An earlier
// one stands for one finding only, so that a second leak at the same culprit is new.
func (r *Results) recognize(baseline Baseline) (missing []Earlier) {
	var current []*Finding
	for _, list := range [][]Finding{r.Findings, r.Accepted, r.Framework} {
		for i := range list {
			list[i].Status = StatusNew
			current = append(current, &list[i])
		}
	}
	known := slices.Concat(baseline.Open, baseline.Accepted)
	isPaired := make([]bool, len(known))
	for _, isSame := range []func(*Finding, Earlier) bool{hasSignature, hasAliasAndPath, hasAlias, hasVia} {
		for i, earlier := range known {
			at := slices.IndexFunc(current, func(f *Finding) bool { return isSame(f, earlier) })
			if isPaired[i] || at < 0 {
				continue
			}
			isPaired[i] = true
			// What was harmless and now fails is the doing of the change.
			if isWorse := i < len(baseline.Open) && current[at].Fails && !earlier.Fails; !isWorse {
				current[at].Status = StatusRemains
			}
			current = slices.Delete(current, at, at+1)
		}
	}
	for i, earlier := range baseline.Open {
		// Nothing could ever verify garbage, so it is not passed on from one baseline to the next.
		if isStale := earlier.Kind == kindGarbage && earlier.Status == StatusUnverified; !isPaired[i] && !isStale {
			missing = append(missing, earlier)
		}
	}
	return missing
}

func (r *Results) has(signature string) bool {
	return slices.ContainsFunc(slices.Concat(r.Findings, r.Accepted, r.Framework), func(f Finding) bool { return f.Signature == signature })
}

func hasSignature(f *Finding, earlier Earlier) bool { return f.Signature == earlier.Signature }

func hasAliasAndPath(f *Finding, earlier Earlier) bool {
	return f.Holder == earlier.Holder && hasAlias(f, earlier)
}

func hasAlias(f *Finding, earlier Earlier) bool {
	wanted := parseStored(earlier.Signature)
	return wanted.prefix == parseStored(f.Signature).prefix && slices.Contains(f.traits.digests, wanted.digest)
}

// hasVia knows a holder again that a snapshot happens to reach by another path, as through a timer that is pending.
func hasVia(f *Finding, earlier Earlier) bool {
	now, then := &f.traits.witness, earlier.Witness
	return then != nil && then.goesByVia() && now.goesByVia() && now.Via == then.Via && now.Title == then.Title && now.Class == then.Class
}

// addRemnant adds what is left of an earlier finding. It keeps that one's witness, since this run may have done less.
func (r *Results) addRemnant(f Finding, earlier Earlier, accept Signatures) {
	f.Status = StatusRemains
	f.Witness = cmp.Or(earlier.Witness, f.Witness)
	f.FoldedInto = ""
	if accept[f.Signature] || accept[earlier.Signature] || accept[f.Kind+":"+f.Signature] {
		f.Fails = false
		r.Accepted = append(r.Accepted, f)
		return
	}
	f.Fails = earlier.Fails && f.Excuse == ""
	r.Findings = append(r.Findings, f)
}
