package comm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const (
	portableTag = 32767
	tagCheck    = "tag"
	// Whichever rank first passes this to FirstTime has either asked for the bound, or warned.
	tagsSettled = "the bound of tags"
)

func (ep *Endpoint) noteLargeTag(tag int) {
	if ep.Rank.Job.Strict() && ep.Rank.Handler != nil {
		if ep.largeTags == nil {
			ep.largeTags = map[job.Site]int{}
		}
		site := ep.Rank.Site()
		ep.largeTags[site] = max(ep.largeTags[site], tag)
	}
}

// TagBoundAsked notes that the program knows how large a tag may be.
func (ep *Endpoint) TagBoundAsked() {
	if j := ep.Rank.Job; j.Strict() && !ep.knowsTagBound {
		ep.knowsTagBound = true
		j.FirstTime(tagsSettled)
	}
}

// WarnOfLargeTags is for the rank's end, since any rank may ask at any time before.
func (ep *Endpoint) WarnOfLargeTags() {
	r := ep.Rank
	for _, site := range slices.Sorted(maps.Keys(ep.largeTags)) {
		if r.IsUsersOwn(site) && !r.Job.Allowed(tagCheck) && r.Job.FirstTime(tagsSettled) {
			r.Note(&finding.Finding{
				Kind: finding.Warning, Check: tagCheck, Headline: fmt.Sprintf("a tag is above %d, and the program never asks for MPI_TAG_UB", portableTag),
				Sides:  []finding.Side{r.Job.Side(r.ID, site, fmt.Sprintf("with tag %d", ep.largeTags[site]))},
				Advice: []string{"Each library has its own bound, and may refuse any larger tag. Keep tags small, or compare them with MPI_TAG_UB."},
			})
		}
	}
}
