package transfer

// OrderMemory keeps the processor from moving loads and stores past this point, as its weak order lets it.
func OrderMemory()
