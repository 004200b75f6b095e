package comm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/topology"
)

type edgeEnd struct {
	edge     [2]int // from and to
	isSource bool   // the rank that gives it is the edge's
}

// checkEdges is collective, and reports an edge that its two ends do not give equally often.
func (c *Comm) checkEdges(own *topology.DistGraph) {
	var ends []edgeEnd
	for _, from := range own.Sources {
		ends = append(ends, edgeEnd{[2]int{from, c.rank}, false})
	}
	for _, to := range own.Destinations {
		ends = append(ends, edgeEnd{[2]int{c.rank, to}, true})
	}
	var problem error
	_ = c.DoInternal(Internal{Name: "compare edges", Data: bytesOf(ends), Finish: func(g Gathered) { problem = c.oneSidedEdge(g) }}) // only a Read can fail
	if problem != nil {
		c.ep.Rank.Survivable("topology", func() error { return problem })
	}
}

func (c *Comm) oneSidedEdge(g Gathered) error {
	type counts struct{ bySource, byDestination int }
	given := map[[2]int]counts{}
	for member := range g.Size() {
		for _, end := range datatype.View[edgeEnd](g.Data(member)) {
			n := given[end.edge]
			if end.isSource {
				n.bySource++
			} else {
				n.byDestination++
			}
			given[end.edge] = n
		}
	}
	maps.DeleteFunc(given, func(edge [2]int, n counts) bool { return n.bySource == n.byDestination || min(edge[0], edge[1]) < 0 })
	if len(given) == 0 {
		return nil
	}
	edge := slices.MinFunc(slices.Collect(maps.Keys(given)), func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	from, to := c.PeerName(edge[0]), c.PeerName(edge[1])
	problem := fault.New(fault.Topology, "%s and %s disagree about the edge from the one to the other", from, to).Finding(finding.Side{})
	problem.Sides = []finding.Side{
		g.Side(edge[0], "with "+to+" among its destinations "+finding.Count(given[edge].bySource, "time")),
		g.Side(edge[1], "with "+from+" among its sources "+finding.Count(given[edge].byDestination, "time")),
	}
	problem.Advice = []string{"Both ends must give each edge. MPI_Dist_graph_create takes it from either."}
	return problem
}
