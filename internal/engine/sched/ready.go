package sched

import "github.com/simrun-hpc/simrun/shm"

// A queued is a ready task. Its priority stands here too, so that ordering the queue touches no task.
type queued struct {
	task     shm.Offset
	priority int64
}

// runQueue is a binary heap, the highest priority first. container/heap would allocate at every step of a run.
func (s *Schedule) runQueue() []queued { return shm.Slice[queued](s.segment, s.queue, s.ready) }

func (s *Schedule) pushReady(added queued) {
	s.ready++
	heap, at := s.runQueue(), s.ready-1
	for ; at > 0 && added.priority > heap[(at-1)/2].priority; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = added
}

func (s *Schedule) popReady() shm.Offset {
	heap, at := s.runQueue(), 0
	s.ready--
	first, last := heap[0], heap[s.ready]
	for child := 1; child < s.ready; at, child = child, 2*child+1 {
		if child+1 < s.ready && heap[child+1].priority > heap[child].priority {
			child++
		}
		if heap[child].priority <= last.priority {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = last
	return first.task
}
