package sim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// members lists the value that each rank that c reaches has passed.
func members(c *sim.Comm, own int) []int {
	count := c.RemoteSize()
	if count == 0 {
		count = c.Size()
	}
	all := make([]int, count)
	sim.Allgather(c, []int{own}, all)
	return all
}

func TestGroupsFollowTheModel(t *testing.T) {
	subset := rapid.SliceOfDistinct(rapid.IntRange(0, propertyRanks-1), rapid.ID)
	property(t, rapid.SliceOfN(subset, 2, 2), func(world *sim.Comm, lists [][]int) {
		all := world.Group()
		a, b := all.Include(lists[0]...), all.Include(lists[1]...)
		without := func(list, dropped []int) []int {
			return slices.DeleteFunc(slices.Clone(list), func(rank int) bool { return slices.Contains(dropped, rank) })
		}
		expect("equal", a.Equal(b), slices.Equal(lists[0], lists[1]))
		for tag, c := range []struct {
			group *sim.Group
			want  []int
		}{
			{a, lists[0]},
			{all.Exclude(lists[0]...), without(sequence(0, propertyRanks), lists[0])},
			{a.Union(b), slices.Concat(lists[0], without(lists[1], lists[0]))},
			{a.Difference(b), without(lists[0], lists[1])},
			{a.Intersection(b), without(lists[0], without(lists[0], lists[1]))},
		} {
			expectInts("members", c.group.RanksIn(all), c.want)
			made, position := world.Create(c.group), slices.Index(c.want, world.Rank())
			if position < 0 {
				expect("an outsider's rank", c.group.Rank(), sim.Undefined)
				expect("an outsider's communicator", made, nil)
				continue
			}
			expect("rank", c.group.Rank(), position)
			expect("created", members(made, world.Rank()), c.want)
			expect("created by its members", members(world.CreateGroup(c.group, tag), world.Rank()), c.want)
		}
	})
}

func TestSplitFollowsTheModel(t *testing.T) {
	values := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 2, sim.Undefined}), propertyRanks, propertyRanks)
	property(t, rapid.SliceOfN(values, 2, 2), func(world *sim.Comm, lists [][]int) {
		me, colors, keys := world.Rank(), lists[0], lists[1]
		part := world.Split(colors[me], keys[me])
		expect("left out", part == nil, colors[me] == sim.Undefined)
		if part != nil {
			want := slices.DeleteFunc(sequence(0, propertyRanks), func(rank int) bool { return colors[rank] != colors[me] })
			slices.SortStableFunc(want, func(a, b int) int { return keys[a] - keys[b] })
			expect("members", members(part, me), want)
			part.Free()
		}
	})
}

func TestCommunicatorsKeepMessagesApart(t *testing.T) {
	inBothModes(t, 1, func(_ *simtest.T, world *sim.Comm) {
		comms := []*sim.Comm{world, world.Self(), world.Dup()}
		for i, c := range comms {
			defer sim.Isend(c, []int{i}, 0, 0).Wait()
		}
		for i, c := range slices.Backward(comms) {
			got, _ := sim.RecvNew[int](c, sim.AnySource, sim.AnyTag)
			expect("message", got, []int{i})
		}
	})
}

func TestPretendNodes(t *testing.T) {
	inBothModes(t, 4, func(_ *simtest.T, world *sim.Comm) {
		expect("node", world.Node(), world.Rank()/2)
		expect("ranks of the node", members(world.SplitShared(), world.Rank()), sequence(world.Node()*2, 2))
	}, sim.Nodes(2))
}

func TestIntercommunicators(t *testing.T) {
	inBothModes(t, 4, func(_ *simtest.T, world *sim.Comm) {
		me, odd := world.Rank(), []int{0, 1, 0, 0}[world.Rank()] // the sides differ in size
		others := [][]int{{1}, {0, 2, 3}}[odd]
		side := world.Split(odd, 0)
		inter := side.CreateInter(0, world, 1-odd, 7)
		expect("remote group", inter.RemoteGroup().RanksIn(world.Group()), others)
		expect("sum of the other side", sim.AllreduceValue(inter, me, sim.Sum), []int{1, 5}[odd])
		expect("merged", members(inter.Merge(odd == 0), me), []int{1, 0, 2, 3})
	})
}

func TestPorts(t *testing.T) {
	inBothModes(t, 4, func(_ *simtest.T, world *sim.Comm) {
		me, odd := world.Rank(), world.Rank()%2
		side := world.Split(odd, 0)
		var port string
		join := side.Accept
		switch me {
		case 0:
			port = world.OpenPort()
			sim.Send(world, []byte(port), 1, 0)
		case 1:
			name, _ := sim.RecvNew[byte](world, 0, 0)
			port = string(name)
		}
		if odd == 1 {
			join = side.Connect
		}
		joined, err := join(port, 0)
		expect("error", err, nil)
		expect("connected", members(joined, me), []int{1 - odd, 3 - odd})
		joined.Disconnect()
		if me == 0 {
			expect("error", world.ClosePort(port), nil)
		}
		if me == 0 && backend.Simulated { // Open MPI waits for it to open
			_, err = world.Self().Connect(port, 0)
			expect("a closed port refuses", err != nil, true)
		}
	})
}

func TestSpawn(t *testing.T) {
	inBothModes(t, 2, func(_ *simtest.T, world *sim.Comm) {
		inter, spawned := world.Parent(), world.Parent() != nil
		if !spawned {
			var err error
			inter, err = world.Spawn(3*world.Rank(), 1)
			expect("error", err, nil)
			if backend.Simulated { // a real launcher would try, until the machine was full
				_, err = world.Spawn(2<<20, 0)
				expect("too many ranks are refused", err != nil && strings.Contains(err.Error(), "the limit is"), true)
			}
		}
		expect("sizes of the worlds", members(inter.Merge(spawned), world.Size()), []int{2, 2, 3, 3, 3})
		inter.Disconnect()
		expect("parent", world.Parent(), nil)
	})
}

// Each refusal is also a warning.
func TestNoDynamics(t *testing.T) {
	t.Parallel()
	refused := func(t *simtest.T, world *sim.Comm) {
		_, spawn := world.Spawn(1, 0)
		_, accept := world.Accept("any", 0)
		_, connect := world.Connect("any", 0)
		for _, err := range []error{spawn, accept, connect} {
			if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "not on this cluster") {
				t.Errorf("got %v", err)
			}
		}
	}
	off := sim.NoDynamics("not on this cluster")
	eachMode(t, func(t *testing.T, mode ...sim.Option) { simtest.Run(t, 2, refused, append(mode, off)...) })
	t.Run("explored", func(t *testing.T) { simtest.Run(t, 2, refused, off, simtest.Explore(6)) })
}
