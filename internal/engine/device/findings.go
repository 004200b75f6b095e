package device

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// A Place is a thread of a block, in a call. The call may have no name, or no pc.
type Place struct {
	Block  *Block
	Thread int
	Call   Call
}

// frames are those that were inlined at pc, since a kernel's stack is not kept.
func (k *Kernel) frames(pc uintptr) []finding.Frame {
	if pc == 0 {
		return nil
	}
	return source.Frames(k.device.rank.Face.Locate(pc))
}

func (k *Kernel) pe() int { return k.device.rank.Job.WorldRank(k.device.rank.ID) }

// Who names a thread of a kernel.
func Who(pe int, block, thread Dim) string {
	return fmt.Sprintf("PE %d block %v thread %v", pe, block, thread)
}

// Who names the thread with a number.
func (k *Kernel) Who(block Dim, thread int) string { return Who(k.pe(), block, k.Block.At(thread)) }

func (k *Kernel) side(p Place) finding.Side {
	return finding.Side{Who: k.Who(p.Block.Index, p.Thread), What: p.Call.Name}.At(k.frames(p.Call.PC))
}

// LaunchSide words the launch.
func (k *Kernel) LaunchSide() finding.Side {
	return finding.Side{Who: fmt.Sprintf("PE %d", k.pe()), What: "launched kernel " + k.Name}.At(k.frames(k.launch.PC))
}

// Finding words an error of one thread.
func (k *Kernel) Finding(p Place, err error) *finding.Finding {
	f := k.device.rank.Finding(err)
	f.Sides = append(append([]finding.Side{k.side(p)}, f.Sides[min(1, len(f.Sides)):]...), k.LaunchSide())
	return f
}

// Fault words what stopped a thread. The headline continues "a thread of kernel k".
func (k *Kernel) Fault(p Place, headline string, advice ...string) *finding.Finding {
	return &finding.Finding{
		Kind: finding.Misuse, Check: "kernel", Headline: fmt.Sprintf("a thread of kernel %s %s", k.Name, headline),
		Sides: []finding.Side{k.side(p), k.LaunchSide()}, Advice: advice,
	}
}

// Divergence words a barrier that only some threads of a block reach. other is one of the rest; its call
// has no name if it has returned.
func (k *Kernel) Divergence(arrived int, first, other Place) *finding.Finding {
	if other.Call.Name == "" {
		other.Call.Name = "has returned"
	}
	return &finding.Finding{
		Kind: finding.Misuse, Check: "divergence",
		Headline: fmt.Sprintf("only %d of the %d threads of a block reach %s in kernel %s", arrived, k.Block.Count(), first.Call.Name, k.Name),
		Sides:    []finding.Side{k.side(first), k.side(other), k.LaunchSide()},
		Advice:   []string{"Every thread of a block must make this call. Move it out of the branch, and let no thread return before it."},
	}
}

// EarlyReturn words a barrier that opened although some threads had returned before it.
func (k *Kernel) EarlyReturn(arrived int, first, returned Place) *finding.Finding {
	f := k.Divergence(arrived, first, returned)
	f.Advice = []string{"AMD's hardware lets this pass, and HIP does not promise that. Let no thread return before a barrier."}
	return f
}
