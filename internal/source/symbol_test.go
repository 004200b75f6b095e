package source

import "testing"

func TestReadableNames(t *testing.T) {
	for symbol, want := range map[string]string{
		"solve.constprop.0":                          "solve",
		"__halo_MOD_exchange":                        "halo::exchange",
		"_ZN4grid5FieldIdE5storeERKdii.isra.0":       "grid::Field::store",
		"_ZN12_GLOBAL__N_14stepEv":                   "step",
		"_Z4nameB5cxx11v":                            "name",
		"__pyx_pw_8petsc4py_5PETSc_4Comm_17barrier":  "Comm.barrier",
		"__pyx_f_8petsc4py_5PETSc_initialize_module": "PETSc.initialize_module",
		"__Pyx_CyFunction_CallAsMethod":              "",
	} {
		if got := readable(symbol); got != want {
			t.Errorf("%s is read as %q, want %q", symbol, got, want)
		}
	}
}
