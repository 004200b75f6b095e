package goface

import "github.com/simrun-hpc/simrun/internal/reduce"

// Predefined is the engine's operation, or nil if op is not a predefined one.
func (op Op) Predefined() *reduce.Op {
	if op.definition == nil || op.definition.element != nil {
		return nil
	}
	return op.definition.engine
}
