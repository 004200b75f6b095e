package device

import (
	"math"
	"math/rand/v2"

	"github.com/simrun-hpc/simrun/internal/engine/sched"
)

// In a seeded run, the order of a launch's blocks and waves is drawn. A block starts out of turn only within its window,
// since programs count on hardware to start the earlier ones in time, and so hardware does.
const window = 64

type chance struct {
	random *rand.Rand // nil in a plain run
	order  []int      // of the blocks in the current window
}

func (k *Kernel) seed() {
	if r := k.device.rank; r.Job.Config.Seeded {
		k.random = rand.New(rand.NewPCG(uint64(r.Choose(sched.ChooseOrder, math.MaxInt32)), 0))
	}
}

// Draw gives the order in which so many waves or threads start, or nil for their own.
func (k *Kernel) Draw(count int) []int {
	if k.random == nil || count == 1 {
		return nil
	}
	return k.random.Perm(count)
}

func (k *Kernel) nextBlock() int {
	if k.random == nil || k.device.ResidentBlocks > 0 {
		return k.started
	}
	if k.started%window == 0 {
		k.order = k.random.Perm(min(window, k.Grid.Count()-k.started))
	}
	return k.started - k.started%window + k.order[k.started%window]
}

// shuffleResident leaves blocks alone while they only spin, or their state would never come back.
func (k *Kernel) shuffleResident() {
	if k.random != nil && k.spin.idle == 0 {
		k.random.Shuffle(len(k.resident), func(a, b int) { k.resident[a], k.resident[b] = k.resident[b], k.resident[a] })
	}
}
