package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// Sync waits for the whole team. It completes nothing.
func (t *Team) Sync() error { return t.comm.Do(comm.Collective{Kind: comm.Barrier}) }

// BarrierSlot is for a face that holds the team's barriers by itself.
func (t *Team) BarrierSlot() comm.BarrierSlot {
	t.comm.OpenFastBarrier()
	return t.comm.BarrierSlot()
}

// Barrier completes the operations of the default context, and then waits for the whole team.
func (t *Team) Barrier() error {
	if err := t.pe.Default.Quiet(); err != nil {
		return err
	}
	t.pe.overlookContexts()
	return t.Sync()
}

// checkData checks the two sides of a collective. One that is empty may be anywhere.
func (p *PE) checkData(dest, source datatype.Buffer) (err error) {
	if dest.Count != 0 {
		_, err = p.check(dest, asResult)
	}
	if source.Count != 0 && err == nil {
		_, err = p.check(source, asContribution)
	}
	return err
}

// Broadcast copies the root's source to every other PE's dest, and with toRoot to its own as well.
func (t *Team) Broadcast(dest, source datatype.Buffer, root int, toRoot bool) error {
	if !t.has(root) {
		return t.noSuchPE("broadcasts from", root)
	}
	if err := t.pe.checkData(dest, source); err != nil {
		return err
	}
	data := comm.Blocks{First: dest}
	if t.Me() == root {
		data.First = source
	}
	err := t.comm.Do(comm.Collective{Kind: comm.Bcast, Root: root, Send: data, Recv: data})
	if err == nil && t.Me() == root && toRoot && dest.Base != source.Base {
		t.pe.announceUse(dest, true)
		datatype.Copy(dest, source)
	}
	return err
}

// Collect puts the sources of all PEs one after another at dest, and gives their number of elements.
// With equal, all must be of one size. dest.Count is the most that there is room for.
func (t *Team) Collect(dest, source datatype.Buffer, equal bool) (count int, err error) {
	p, name := t.pe, "collect"
	if equal {
		name = "collect equal parts"
	}
	if err := p.checkData(datatype.Buffer{}, source); err != nil {
		return 0, err
	}
	p.announceUse(source, false)
	own, _ := source.Contiguous()
	err = t.comm.DoInternal(comm.Internal{Name: name, Data: own, Read: func(g comm.Gathered) error {
		size := 0
		for pe := range g.Size() {
			part := len(g.Data(pe))
			if size += part; equal && part != len(own) {
				problem := p.misuse(fault.Count, "brings %s to a collective in which all PEs must bring the same", finding.Count(len(own), "byte")).
					With(g.Side(pe, "brings "+finding.Count(part, "byte")))
				return g.Blame(problem, "PEs bring different sizes to a collective in which all PEs must bring the same", func(pe int) string {
					return "brings " + finding.Count(len(g.Data(pe)), "byte")
				})
			}
		}
		if size == 0 {
			return nil
		}
		if count = size / dest.Type.Size(); count > dest.Count {
			return p.misuse(fault.Count, "collects %d elements into a destination of %d", count, dest.Count)
		}
		all := datatype.Buffer{Base: dest.Base, Count: size, Type: datatype.Byte}
		if err := p.checkData(all, datatype.Buffer{}); err != nil {
			return err
		}
		rest := unsafe.Slice((*byte)(dest.Base), size)
		for pe := range g.Size() {
			rest = rest[copy(rest, g.Collect(pe)):]
		}
		return nil
	}})
	if err == nil {
		p.announceUse(datatype.Buffer{Base: dest.Base, Count: count, Type: dest.Type}, true)
	}
	return count, err
}

// AllToAll sends the ith block of source to PE i, and receives the ith block of dest from it.
// The buffers describe the first blocks.
func (t *Team) AllToAll(dest, source datatype.Buffer) error {
	if uint(dest.Count) > maxArena {
		return t.pe.misuse(fault.Count, "passes a count of %d, which no memory can hold", dest.Count)
	}
	allDest, allSource := dest, source
	allDest.Count *= t.Size()
	allSource.Count *= t.Size()
	if err := t.pe.checkData(allDest, allSource); err != nil {
		return err
	}
	return t.comm.Do(comm.Collective{Kind: comm.Alltoall, Send: comm.Blocks{First: source}, Recv: comm.Blocks{First: dest}, InPlace: dest == source})
}

// AllToAllUneven is AllToAll with a buffer of its own for each PE.
func (t *Team) AllToAllUneven(dests, sources []datatype.Buffer) error {
	for pe := range dests {
		if err := t.pe.checkData(dests[pe], sources[pe]); err != nil {
			return err
		}
	}
	return t.comm.Do(comm.Collective{Kind: comm.Alltoallv, Send: comm.Blocks{List: sources}, Recv: comm.Blocks{List: dests}})
}

// Reduce combines the sources of all PEs, element by element, into every dest. The two may be the same.
func (t *Team) Reduce(dest, source datatype.Buffer, op *reduce.Op) error {
	if err := t.pe.checkData(dest, source); err != nil {
		return err
	}
	if dest != source && datatype.Overlap(dest, source) {
		return t.pe.misuse(fault.Buffer, "passes a source and a destination that overlap in part").
			Advise("In a reduction they must be the same array, or apart.")
	}
	return t.comm.Do(comm.Collective{Kind: comm.Allreduce, Op: op, Send: comm.Blocks{First: source}, Recv: comm.Blocks{First: dest}, InPlace: dest == source})
}

// ReduceScatter combines the sources of all PEs, and gives PE i the ith block. The buffers describe one block.
func (t *Team) ReduceScatter(dest, source datatype.Buffer, op *reduce.Op) error {
	if uint(dest.Count) > maxArena {
		return t.pe.misuse(fault.Count, "passes a count of %d, which no memory can hold", dest.Count)
	}
	source.Count *= t.Size()
	if err := t.pe.checkData(dest, source); err != nil {
		return err
	}
	return t.comm.Do(comm.Collective{Kind: comm.ReduceScatterBlock, Op: op, Send: comm.Blocks{First: source}, Recv: comm.Blocks{First: dest}, InPlace: dest.Base == source.Base})
}
