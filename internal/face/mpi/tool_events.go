package mpi

// simrun has no kinds of event and no sources, so no index, name or handle of one is valid.

func mpiTEventGetNum(*call) (int, error) { return 0, nil }

func mpiTSourceGetNum(*call) (int, error) { return 0, nil }

func mpiTCategoryGetNumEvents(_ *call, index int) (int, error) {
	numbered(categories[:], index)
	return 0, nil
}

func mpiTCategoryGetEvents(_ *call, index, _ int, _ ints) error {
	numbered(categories[:], index)
	return nil
}

func mpiTEventGetIndex(*call, string) (int, error) { return 0, errName }

func mpiTEventGetInfo(_ *call, _ int, _, _, _, _, _, _, _, _, _, _, _ address) error { return errIndex }

func mpiTEventHandleAlloc(*call, int, address, handle, address) error { return errIndex }

func mpiTSourceGetInfo(_ *call, _ int, _, _, _, _, _, _, _, _ address) error { return errIndex }

func mpiTSourceGetTimestamp(*call, int, address) error { return errIndex }

func mpiTEventHandleFree(*call, int, address, address) error { return errHandle }

func mpiTEventHandleGetInfo(*call, int, address) error { return errHandle }

func mpiTEventHandleSetInfo(*call, int, handle) error { return errHandle }

func mpiTEventRegisterCallback(*call, int, int, handle, address, address) error { return errHandle }

func mpiTEventCallbackGetInfo(*call, int, int, address) error { return errHandle }

func mpiTEventCallbackSetInfo(*call, int, int, handle) error { return errHandle }

func mpiTEventSetDroppedHandler(*call, int, address) error { return errHandle }

func mpiTEventRead(*call, int, int, address) error { return errHandle }

func mpiTEventCopy(*call, int, address) error { return errHandle }

func mpiTEventGetSource(*call, int, address) error { return errHandle }

func mpiTEventGetTimestamp(*call, int, address) error { return errHandle }
